"""What a disabled test has yet to show, to take its next step."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from flakewarden.model.issues import Memory, State
from flakewarden.model.platforms import platform_name, where
from flakewarden.model.policy import Policy
from flakewarden.model.wording import counted, span
from flakewarden.rules.recovery.notices import Notices
from flakewarden.rules.recovery.progress import count_progress
from flakewarden.rules.recovery.record import TrackRecord

GAP_FACTOR = 4
LONG_QUIET = timedelta(days=30)
_MAX_DOUBLINGS = 10


@dataclass(frozen=True)
class Need:
    """One thing that a test must show."""

    have: float
    want: float
    text: str

    @property
    def met(self) -> bool:
        return self.have >= self.want


class Recovery:
    """How far one disabled test has recovered, in the runs created since it last changed state."""

    def __init__(self, record: TrackRecord, policy: Policy, now: datetime) -> None:
        self._record, self._policy, self._now = record, policy, now
        self.memory = record.memory
        self.progress = count_progress(record, policy)
        self.notices = Notices(record, policy, now)
        self.next_state = State.MUTED if policy.recover.probation and not record.is_muted else State.CLOSED
        self._watched_until = self._end_of_watch()
        self.needs = list(self._muted_needs() if record.is_muted else self._skipped_needs())

    @property
    def ready(self) -> bool:
        return bool(self._record.places) and all(need.met for need in self.needs)

    @property
    def reason(self) -> str:
        if not self.memory.platforms:
            return "Not disabled: its issue names no valid platform."
        state = f"{self.memory.state.capitalize()} on {where(self.memory.platforms)}"
        if not self._record.places:
            return f"{state}. No job has run it in the last {span(self._policy.disable.window)}."
        step = "be muted" if self.next_state is State.MUTED else "be let back in"
        return f"{state}. {'Ready to' if self.ready else 'To'} {step}: {self.shown}."

    @property
    def shown(self) -> str:
        return "; ".join(need.text for need in self.needs)

    def holds_for(self, memory: Memory) -> bool:
        """Whether nothing that it rests on has changed. Noting its own progress changes nothing."""
        return _basis(memory) == _basis(self.memory)

    def has_left(self, fellow: "Recovery") -> bool:
        """Whether trunk has not even named it in the last jobs in which `fellow` earned its step."""
        trunk, theirs = self._record.timeline.trunk, fellow._record
        latest = (theirs.passes & theirs.counted & trunk)[-self._policy.recover.min_jobs :]
        named = self._record.history.reported & trunk
        return bool(latest) and (not named or named.max() < latest.min())

    def _skipped_needs(self) -> Iterator[Need]:
        recover = self._policy.recover
        for platform, tally in self.progress.trunk.items():
            yield _count(tally.passes, recover.min_passes, "pass", "passes", f"on {platform_name(platform)}")
            yield _count(tally.jobs, recover.min_jobs, "trunk job", "trunk jobs", "there")
        if self.next_state is State.CLOSED:
            wait = recover.quiet * 2 ** min(self.memory.closes, _MAX_DOUBLINGS)
            yield _quiet(self._watched_until - self.progress.quiet_since, wait)

    def _muted_needs(self) -> Iterator[Need]:
        progress, recover = self.progress, self._policy.recover
        passes = max(recover.min_streak, min(GAP_FACTOR * progress.longest_gap, recover.max_streak))
        quiet = self._watched_until - progress.quiet_since

        # Branches with bugs of their own may go on failing a test that is fixed.
        record = self._record
        quiet_on_trunk = self._watched_until - max(progress.trunk_failed_at, record.changed_at)
        if quiet_on_trunk >= LONG_QUIET and (record.setbacks - record.deciding).intersect(record.window):
            passes, quiet = recover.min_streak, max(quiet, quiet_on_trunk)

        yield _count(progress.streak.passes, passes, "pass", "passes", "in a row")
        for platform in record.places:
            yield from self._missing_passes(platform)
        yield _quiet(quiet, recover.quiet)

    def _missing_passes(self, platform: str) -> Iterator[Need]:
        """Since its last failure, it needs one on the platform, and one in each job there where it flaked."""
        record, tally = self._record, self.progress.trunk[platform]
        place, no_pass = record.places[platform], "no trunk pass" if record.runs_on_trunk else "no pass"
        if not tally.jobs:
            yield Need(0, 1, f"{no_pass} on {platform_name(platform)} yet")
        elif len(place.awaited) > 1:  # a single job's passes are the tally's, which the marker keeps
            passes = record.passes & place.counted & record.deciding
            passes -= record.timeline.ended_before(tally.failed_at)
            for job, runs in place.awaited.items():
                if not runs.intersect(passes):
                    yield Need(0, 1, f"{no_pass} yet in {job.name}, where it flaked")

    def _end_of_watch(self) -> datetime:
        """Time counts as quiet only up to the first run that is unread, and so may hide a failure."""
        record, evidence = self._record, self._record.evidence
        ends = [self._now, evidence.unread_since or self._now]
        if record.is_muted:  # it fails in green jobs too
            last_ran = record.timeline.last_end(record.history.ran & record.counted)
            first = bisect_right(evidence.passed_over, last_ran)
            ends += evidence.passed_over[first : first + 1]
        return min(ends)


def _basis(memory: Memory) -> object:
    return memory.state, memory.platforms, memory.changed, memory.first_flake, memory.known_flakes


def _count(have: int, want: int, one: str, several: str, place: str) -> Need:
    if have > want:
        return Need(have, want, f"{counted(have, one, several)} {place} ({want} needed)")
    return Need(have, want, f"{have} of {counted(want, one, several)} {place}")


def _quiet(have: timedelta, want: timedelta) -> Need:
    text = f"{span(have)} without a failure, of {span(want)}"
    if have >= want:
        text = f"{span(want)} without a failure"
    return Need(have.total_seconds(), want.total_seconds(), text)
