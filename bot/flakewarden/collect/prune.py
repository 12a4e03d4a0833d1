"""Drops the results that no decision will look at again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from flakewarden.context import Warden
from flakewarden.db.repositories import Repositories
from flakewarden.quarantine import issue_cache
from flakewarden.rules.decide import counts_from


@dataclass(frozen=True)
class Pruned:
    repository: str
    before: datetime
    runs: int


def prune(warden: Warden, *, dry_run: bool = False) -> Iterator[Pruned]:
    """Keeps `storage.keep`, and beyond it all that a sync would read again or an open issue counts on."""
    for repository in Repositories(warden.database).all():
        repo = warden.stored(repository.name)
        policy, now = repo.policy, repo.clock()
        needed = counts_from(issue_cache.cached_issues(repo).issues, policy, now)
        before = min(
            now - policy.storage.keep, now - policy.reach, repo.store.runs.window_start(policy, now), needed
        )
        yield Pruned(repo.name, before, repo.store.prune(before, dry_run=dry_run))
