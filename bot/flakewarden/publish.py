"""Keeps the disabled list on a branch, where CI can fetch it with no server."""

import json
from typing import Any

from flakewarden import mirror
from flakewarden.errors import ConfigError
from flakewarden.queries import export
from flakewarden.workspace import Online

FILE = "disabled.json"


def publish(space: Online) -> bool:
    """Commit the list as it was last read whole, if the policy asks and it has changed."""
    branch, contents = space.policy.publish.branch, space.remote.contents
    if not branch:
        return False
    if branch == space.remote.info.default_branch or space.policy.jobs.is_trunk(branch):
        raise ConfigError(f'publish.branch cannot be {branch}, which is trunk. Write "flakewarden-data".')
    with space.store.writer_lock():  # or an older list could land on a newer one
        current, old = export(space, mirror.stored_ledger(space)), contents.file(FILE, branch)
        if old and _is_the_same(old.content, current):
            return False
        text = json.dumps(current, indent=1) + "\n"
        contents.put(FILE, text, branch=branch, message="Update the disabled list [skip ci]", replaces=old)
    return True


def _is_the_same(published: bytes, current: dict[str, Any]) -> bool:
    try:
        return bool(json.loads(published) | {"generated_at": current["generated_at"]} == current)
    except (ValueError, TypeError):
        return False
