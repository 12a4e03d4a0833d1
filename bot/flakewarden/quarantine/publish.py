"""Keeps the disabled list on a branch, where CI can fetch it with no server."""

import json
import re
from typing import Any

from flakewarden.context import ConnectedRepo
from flakewarden.errors import ConfigError
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.queries import export

FILE = "disabled.json"

# Narrower than git's rules, so that it can stand in a URL. `refs/heads/main` would be trunk in disguise.
_BRANCH = re.compile(r"(?!refs/|heads/|HEAD$)\w[\w-]*(?:[./]\w[\w-]*)*(?<!\.lock)", re.ASCII)


def publish(repo: ConnectedRepo) -> bool:
    """Commit the list as it was last read whole, if the policy asks and it has changed."""
    branch, contents = branch_to_publish(repo), repo.remote.contents
    if not branch:
        return False
    with repo.store.writer_lock():  # or an older list could land on a newer one
        current, old = export(repo, issue_cache.cached_issues(repo)), contents.file(FILE, branch)
        if old and _is_the_same(old.content, current):
            return False
        text = json.dumps(current, indent=1) + "\n"
        contents.put(FILE, text, branch=branch, message="Update the disabled list [skip ci]", replaces=old)
    return True


def branch_to_publish(repo: ConnectedRepo) -> str | None:
    if not (branch := repo.policy.publish.branch):
        return None
    if branch == repo.remote.info.default_branch or repo.policy.jobs.is_trunk(branch):
        raise ConfigError(f'publish.branch cannot be {branch}, which is trunk. Write "flakewarden-data".')
    if not _BRANCH.fullmatch(branch):
        raise ConfigError(
            f'publish.branch cannot be "{branch}". Write a plain name, such as "flakewarden-data".'
        )
    return branch


def _is_the_same(published: bytes, current: dict[str, Any]) -> bool:
    try:
        return bool(json.loads(published) | {"generated_at": current["generated_at"]} == current)
    except (ValueError, TypeError):
        return False
