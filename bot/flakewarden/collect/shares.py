"""A repository's runs are dealt into shares, so that several workers read it and no two read the same run."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from flakewarden.context import StoredRepo

SHARES = 8


def share_of(run_id: int) -> int:
    # By way of a prime, in case ids come in even steps.
    return run_id % 1009 % SHARES


@contextmanager
def holding_shares(repo: StoredRepo, shares: Iterable[int]) -> Iterator[None]:
    """Waits for their other readers, in any process. Look at the backlog only afterwards."""
    with ExitStack() as held:
        for share in sorted(set(shares)):  # all in one order, so that none waits for another that waits
            held.enter_context(repo.store.reader_lock(str(share)))
        yield
