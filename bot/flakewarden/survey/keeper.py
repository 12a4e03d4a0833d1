"""Keeps each repository's overview, since in a large one a decision takes seconds."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from flakewarden.db.intake import Intake
from flakewarden.db.repositories import Repositories
from flakewarden.errors import FlakewardenError
from flakewarden.survey.overview import Overview, survey
from flakewarden.workspace import Warden, Workspace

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


class Keeper:
    """Safe to share between threads. No reader waits for a slow decision while a recent one is at hand."""

    def __init__(self, warden: Warden, *, quick_seconds: float = 0.5) -> None:
        self._warden, self._quick_seconds = warden, quick_seconds
        self._slots: dict[int, _Slot] = {}

    def overview(self, space: Workspace) -> Overview:
        slot = self._slot_of(space)
        kept = slot.kept
        if kept and kept.seconds > self._quick_seconds and space.clock() - kept.overview.at < USABLE_FOR:
            if _is_fresh(kept, space, _stamp(space, slot.intake)):
                return kept.overview
            if not slot.turn.locked():
                threading.Thread(target=_renew_aside, args=(slot, space), daemon=True).start()
            return replace(kept.overview, stale=True)
        return _renew(slot, space)

    def warm(self) -> threading.Thread:
        """Renew every overview in the background, so that no first reader waits."""
        thread = threading.Thread(target=self._renew_all, daemon=True)
        thread.start()
        return thread

    def _renew_all(self) -> None:
        with suppress(FlakewardenError):
            for repository in Repositories(self._warden.database).current():
                space = self._warden.offline(repository.name)
                _renew_aside(self._slot_of(space), space)

    def _slot_of(self, space: Workspace) -> _Slot:
        repository_id = space.store.repository().id
        return self._slots.setdefault(repository_id, _Slot(Intake(self._warden.database, repository_id)))


def _renew(slot: _Slot, space: Workspace) -> Overview:
    with slot.turn:
        stamp = _stamp(space, slot.intake)
        if not slot.kept or not _is_fresh(slot.kept, space, stamp):
            start, overview = time.thread_time(), survey(space, slot.intake)
            slot.kept = _Kept(overview, stamp, time.thread_time() - start)
        return slot.kept.overview


def _renew_aside(slot: _Slot, space: Workspace) -> None:
    with suppress(FlakewardenError):  # the next page meets the same trouble with the database, and says so
        _renew(slot, space)


def _is_fresh(kept: _Kept, space: Workspace, stamp: object) -> bool:
    return kept.stamp == stamp and space.clock() - kept.overview.at < FRESH_FOR


def _stamp(space: Workspace, intake: Intake) -> object:
    """The stored facts that a decision rests on. A sync that finds nothing new leaves them the same."""
    stored, (issues, authors) = space.store.repository(), space.store.issues.all()
    writers = {login for login, author in authors.items() if author.can_write}
    return intake.stamp(), issues, writers, stored.bots, stored.own_policy, stored.default_branch
