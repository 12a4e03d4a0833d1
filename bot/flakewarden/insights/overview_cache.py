"""Keeps each repository's overview, since in a large one a decision takes seconds."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from flakewarden.context import StoredRepo, Warden
from flakewarden.db.intake import Intake
from flakewarden.errors import FlakewardenError
from flakewarden.insights.overview import Overview, overview_of

# Time alone changes verdicts too: flakes leave the window, and quiet days add up.
FRESH_FOR = timedelta(minutes=5)
USABLE_FOR = timedelta(hours=1)
WARM_EVERY = USABLE_FOR / 2


@dataclass(frozen=True)
class _Kept:
    overview: Overview
    stamp: object
    seconds: float  # of CPU, that it took


@dataclass
class _Slot:
    intake: Intake
    kept: _Kept | None = None
    turn: threading.Lock = field(default_factory=threading.Lock)  # held by whoever is deciding


class OverviewCache:
    """Safe to share between threads. No reader waits for a slow decision while a recent one is at hand."""

    def __init__(self, warden: Warden, *, quick_seconds: float = 0.5) -> None:
        self._warden, self._quick_seconds = warden, quick_seconds
        self._slots: dict[tuple[int, timedelta], _Slot] = {}

    def overview(self, repo: StoredRepo) -> Overview:
        slot = self._slot_of(repo)
        kept = slot.kept
        if kept and kept.seconds > self._quick_seconds and repo.clock() - kept.overview.at < USABLE_FOR:
            if _is_fresh(kept, repo, _stamp(repo, slot.intake)):
                return kept.overview
            if not slot.turn.locked():
                threading.Thread(target=_renew_aside, args=(slot, repo), daemon=True).start()
            return replace(kept.overview, stale=True)
        return _renew(slot, repo)

    def of_all_kept(self, repo: StoredRepo) -> Overview:
        """With a window as long as results are kept. It is for its days: its verdicts are not the bot's."""
        policy = repo.policy
        disable = policy.disable.model_copy(update={"window": max(policy.storage.keep, policy.reach)})
        return self.overview(replace(repo, policy=policy.model_copy(update={"disable": disable})))

    def warm(self) -> threading.Thread:
        """Renew every overview in the background, so that no first reader waits."""
        thread = threading.Thread(target=self._renew_all, daemon=True)
        thread.start()
        return thread

    def _renew_all(self) -> None:
        with suppress(FlakewardenError):
            for repository in self._warden.storage.repositories.current():
                repo = self._warden.stored(repository.name)
                _renew_aside(self._slot_of(repo), repo)

    def _slot_of(self, repo: StoredRepo) -> _Slot:
        repository_id = repo.store.repository().id
        key = repository_id, repo.policy.disable.window
        return self._slots.setdefault(key, _Slot(Intake(self._warden.database, repository_id)))


def _renew(slot: _Slot, repo: StoredRepo) -> Overview:
    with slot.turn:
        stamp = _stamp(repo, slot.intake)
        if not slot.kept or not _is_fresh(slot.kept, repo, stamp):
            start, overview = time.thread_time(), overview_of(repo, slot.intake)
            slot.kept = _Kept(overview, stamp, time.thread_time() - start)
        return slot.kept.overview


def _renew_aside(slot: _Slot, repo: StoredRepo) -> None:
    with suppress(FlakewardenError):  # the next page meets the same trouble with the database, and says so
        _renew(slot, repo)


def _is_fresh(kept: _Kept, repo: StoredRepo, stamp: object) -> bool:
    return kept.stamp == stamp and repo.clock() - kept.overview.at < FRESH_FOR


def _stamp(repo: StoredRepo, intake: Intake) -> object:
    """The stored facts that a decision rests on. A sync that finds nothing new leaves them the same."""
    stored, (issues, authors) = repo.store.repository(), repo.store.issues.all()
    writers = {login for login, author in authors.items() if author.can_write}
    return intake.stamp(), issues, writers, stored.bots, stored.own_policy, stored.default_branch
