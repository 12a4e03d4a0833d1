"""Drops the results that no decision will look at again."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from flakewarden.context import StoredRepo, Warden
from flakewarden.db.repositories import Repositories
from flakewarden.errors import FlakewardenError
from flakewarden.github.budget import Priority
from flakewarden.model.wording import counted
from flakewarden.quarantine import issue_cache
from flakewarden.rules.decide import counts_from

log = logging.getLogger(__name__)

_RECENT = timedelta(days=1)  # a listing that is no older spares the request for GitHub's time


@dataclass(frozen=True)
class Pruned:
    repository: str
    before: datetime
    runs: int
    names: int

    def __str__(self) -> str:
        runs = f"{counted(self.runs, 'run')} from before {self.before:%Y-%m-%d}"
        return f"{runs}, and {counted(self.names, 'test name')} that no result has" if self.names else runs


@dataclass(frozen=True)
class NotPruned:
    repository: str
    cause: str

    def __str__(self) -> str:
        return f"{self.repository} was not pruned. {self.cause}"


def prune(warden: Warden, *, dry_run: bool = False) -> Iterator[Pruned | NotPruned]:
    """Keeps `storage.keep`, and beyond it all that a sync would read again or an open issue counts on."""
    for repository in Repositories(warden.database).all():
        try:
            yield _prune_one(warden, repository.name, dry_run=dry_run)
        except FlakewardenError as error:
            yield NotPruned(repository.name, str(error))
        except Exception:
            log.exception("Pruning failed unexpectedly.", extra={"repository": repository.name})
            yield NotPruned(repository.name, "That is a bug in flakewarden. Please report it.")


def _prune_one(warden: Warden, name: str, *, dry_run: bool) -> Pruned:
    repo = warden.stored(name)
    policy, now = repo.policy, _time_reached(warden, repo)
    needed = counts_from(issue_cache.cached_issues(repo).issues, policy, now)
    before = min(repo.clock() - policy.storage.keep, now - policy.reach, needed)
    return Pruned(repo.name, before, *repo.store.prune(before, dry_run=dry_run))


def _time_reached(warden: Warden, repo: StoredRepo) -> datetime:
    """The latest that GitHub vouches for, as this machine's clock may be fast. Uploads go by that clock."""
    listed_at = repo.store.repository().runs_listed_at
    if listed_at is None or repo.clock() - listed_at < _RECENT:
        return min(repo.clock(), listed_at or repo.clock())
    try:
        with warden.credentials.remote(repo.name, Priority.GREEN):
            return repo.clock()  # the reply has set it right
    except FlakewardenError:
        return min(repo.clock(), listed_at)
