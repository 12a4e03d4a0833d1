"""Reaches a repository with nothing set up: no policy, no database and no token but that of `gh`."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import SecretStr

from flakewarden.collect.provider import CiProvider
from flakewarden.context import StoredRepo, Warden
from flakewarden.context.policies import refresh_policy
from flakewarden.errors import ConfigError
from flakewarden.github.errors import BlockedError, GitHubError
from flakewarden.github.remote import Remote
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import REPOSITORY_POLICY
from flakewarden.settings import Settings

_GITHUB = "github.com"
# A page's address, with or without its scheme, or a clone's. An owner's name has no dot.
_ADDRESS = re.compile(
    r"(?:[a-z+]+://(?:[^@/]*@)?|[\w.-]+@|(?=[\w-]+\.[^/]*/[^/]+/[^/]))(?:www\.)?(?P<host>[\w.-]+)(?::\d+(?=/))?"
    r"[:/](?P<name>[^/]+/[^/?#]+).*",
    re.IGNORECASE,
)
_GH_SECONDS = 30  # it may have to unlock a keyring


class _ScanPolicy(Policy):
    @property
    def reach(self) -> timedelta:
        """No disabled test waits on older runs."""
        return self.disable.window


def repository_in(text: str, settings: Settings) -> str:
    """OWNER/NAME, from that or from a pasted address."""
    address = _ADDRESS.fullmatch(text := text.strip())
    if address and _host(settings) == _GITHUB != address["host"].lower():
        raise ConfigError(
            f"{address['host']} is not {_GITHUB}. If it is a GitHub Enterprise Server, "
            f"set GITHUB_API_URL=https://{address['host']}/api/v3."
        )
    return (address["name"] if address else text).removesuffix("/").removesuffix(".git")


def with_fallbacks(settings: Settings) -> Settings:
    """For what is not set: the token of `gh`, and a database in the user's cache folder."""
    fallbacks = {}
    if not (settings.token or settings.app_id):
        fallbacks["token"] = SecretStr(_token_of_gh(_host(settings)))
    if is_cached(settings):
        fallbacks["database_url"] = SecretStr(f"sqlite:///{_cache_file(settings)}")
    return settings.model_copy(update=fallbacks)


@contextmanager
def opened(warden: Warden, name: str, window: timedelta) -> Iterator[tuple[StoredRepo, CiProvider]]:
    with warden.credentials.remote(name) as remote:
        remote.api.budget.take_the_rest()
        row = warden.storage.repositories.ensure(remote.info.full_name, remote.info.id)
        repo = StoredRepo(row.name, warden.storage.store(row.id), warden.policy, warden.clock, None)
        yield over(replace(repo, policy=_policy_of(repo, remote)), window), remote.actions


def prune_cache(warden: Warden, window: timedelta) -> None:
    """Of every repository in it. A database that the user has named is left to `db prune`."""
    before = warden.clock() - max(window, warden.policy.storage.keep)
    for repository in warden.storage.repositories.all():
        if repository.listed_from and repository.listed_from < before:
            store = warden.storage.store(repository.id)
            store.update(listed_from=before)  # so that a longer scan lists those runs again
            store.prune(before, dry_run=False)


def is_cached(settings: Settings) -> bool:
    return "database_url" not in settings.model_fields_set


def over(repo: StoredRepo, window: timedelta) -> StoredRepo:
    tables = dict(repo.policy)
    tables["disable"] = repo.policy.disable.model_copy(update={"window": window})
    return replace(repo, policy=_ScanPolicy.model_construct(**tables))


def _policy_of(repo: StoredRepo, remote: Remote) -> Policy:
    """The repository's own file helps, but one that is wrong or hidden from the token stops nothing."""
    trunk = remote.info.default_branch
    try:
        file = remote.contents.file(REPOSITORY_POLICY)
        own = file.content if file else None
        policy, _ = refresh_policy(
            repo.policy, repo.store.repository(), repo.store, own_policy=own, default_branch=trunk
        )
    except BlockedError:
        raise
    except (GitHubError, ConfigError):
        return repo.policy.with_default_branch(trunk)
    return policy


def _host(settings: Settings) -> str:
    return urlsplit(settings.api_url).netloc.lower().removeprefix("api.")


def _token_of_gh(host: str) -> str:
    try:
        done = subprocess.run(
            ["gh", "auth", "token"],
            env=os.environ | {"GH_HOST": host},  # so that no server is sent another's token
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_GH_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        done = None
    if not done or not re.fullmatch(rb"[!-~]+", done.stdout.strip()):
        raise ConfigError(
            "There is no GitHub token, and GitHub shows logs to no one without. "
            "Run `gh auth login`, or set GITHUB_TOKEN to one that can read Actions."
        )
    return done.stdout.strip().decode()


def _cache_file(settings: Settings) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flakewarden"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private repositories' failures
    return folder / f"scan-{_host(settings).replace(':', '-')}.db"
