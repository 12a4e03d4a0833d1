"""Drops the results that no decision will look at again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from flakewarden import mirror
from flakewarden.db.repositories import Repositories
from flakewarden.triage.decide import counts_from
from flakewarden.workspace import Warden


@dataclass(frozen=True)
class Pruned:
    repository: str
    before: datetime
    runs: int


def prune(warden: Warden, *, dry_run: bool = False) -> Iterator[Pruned]:
    """Keeps `storage.keep`, and beyond it all that a sync would read again or an open issue counts on."""
    for repository in Repositories(warden.database).all():
        space = warden.offline(repository.name)
        policy, now = space.policy, space.clock()
        needed = counts_from(mirror.stored_ledger(space).issues, policy, now)
        before = min(now - policy.storage.keep, now - policy.reach, needed)
        yield Pruned(space.name, before, space.store.prune(before, dry_run=dry_run))
