"""Counts a disabled test's passes. Its marker's counts make up for jobs that are no longer stored."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from pyroaring import BitMap

from flakewarden.model.issues import LONG_AGO, Progress, Tally
from flakewarden.model.policy import Policy
from flakewarden.rules.logs import longest_unread_stretch
from flakewarden.rules.recovery.record import TrackRecord
from flakewarden.rules.timeline import longest_stretch


def count_progress(record: TrackRecord, policy: Policy) -> Progress:
    timeline = record.timeline
    saved = _carried_over(record.memory.progress, record.evidence.unseen_until)
    streak, by_platform = (
        _muted_tallies(record, saved) if record.is_muted else _skipped_tallies(record, saved)
    )
    return Progress(
        as_of=max(saved.as_of, timeline.last_end(record.evidence.settled)),
        quiet_since=max(saved.quiet_since, timeline.last_end(record.setbacks)),
        trunk_failed_at=max(saved.trunk_failed_at, timeline.last_end(record.setbacks & timeline.trunk)),
        longest_gap=max(saved.longest_gap, _broken_streak(record, saved), *_gaps(record, policy)),
        streak=streak,
        trunk=by_platform,
        runs_on_trunk=record.runs_on_trunk,
        fails_alone_in=record.fails_alone_in,
    )


def _carried_over(saved: Progress, unseen_until: datetime) -> Progress:
    """A stretch that was never looked at may have held a failure, so it counts as one."""
    if saved.as_of >= unseen_until:
        return saved
    return replace(
        saved,
        quiet_since=unseen_until,
        trunk_failed_at=unseen_until,
        streak=Tally(failed_at=unseen_until),
        trunk={},
    )


def _muted_tallies(record: TrackRecord, saved: Progress) -> tuple[Tally, dict[str, Tally]]:
    """One streak over all its platforms. Each of them also needs a pass since trunk last failed it at all."""
    # The flake that widened its issue ended the streak too, though it came before its platform's start.
    jobs = record.counted & record.telling & record.timeline.started_since(record.changed_at)
    failures = record.setbacks | (record.history.failed & record.counted & record.deciding)
    return _tally(record, jobs, record.setbacks, saved.streak), {
        platform: _tally(record, jobs & place.counted & record.deciding, failures, _saved_on(platform, saved))
        for platform, place in record.places.items()
    }


def _skipped_tallies(record: TrackRecord, saved: Progress) -> tuple[Tally, dict[str, Tally]]:
    """No streak: each platform counts its own trunk jobs."""
    trunk = record.timeline.trunk
    return Tally(), {
        platform: _tally(
            record, place.counted & trunk, place.counted & record.setbacks, _saved_on(platform, saved)
        )
        for platform, place in record.places.items()
    }


def _saved_on(platform: str, saved: Progress) -> Tally:
    return saved.trunk.get(platform) or Tally(failed_at=saved.streak.failed_at)


def _tally(record: TrackRecord, jobs: BitMap, failures: BitMap, saved: Tally) -> Tally:
    """Its passes among `jobs` since the last of `failures`."""
    timeline, history = record.timeline, record.history
    failed_at = max(saved.failed_at, timeline.last_end(failures))
    passes = (jobs & record.passes) - timeline.ended_before(saved.failed_at)
    if failures:
        passes.remove_range(0, failures.max() + 1)
    stored = Tally(history.passes(passes, timeline), len(passes), failed_at)
    if failed_at > saved.failed_at:
        return stored
    new = passes & timeline.ended_after(record.memory.progress.as_of)
    carried_on = Tally(saved.passes + history.passes(new, timeline), saved.jobs + len(new), failed_at)
    return max(stored, carried_on)


def _gaps(record: TrackRecord, policy: Policy) -> Iterator[int]:
    """Its longest runs of passes between two stored failures, since its first flake."""
    timeline, memory = record.timeline, record.memory
    jobs = record.counted
    if memory.first_flake:
        jobs = timeline.on(memory.platforms) & timeline.usable & timeline.started_since(memory.first_flake)
    failures = record.own_failures & jobs & record.telling
    passes = record.passes & jobs & record.telling
    yield longest_stretch(passes, between=failures)
    yield longest_unread_stretch(failures, passes, timeline, policy.jobs)

    # A rerun-disabled job gives many passes, so a gap that holds one is longer than its number of jobs.
    failures_before = {failures.rank(job) for job in passes - timeline.regular}
    for count in failures_before - {0, len(failures)}:
        gap = BitMap(range(failures[count - 1], failures[count]))
        yield record.history.passes(passes & gap, timeline)


def _broken_streak(record: TrackRecord, saved: Progress) -> int:
    """The gap that a new failure makes of the marker's streak, whose start may no longer be stored."""
    timeline, memory = record.timeline, record.memory
    has_failed_before = memory.first_flake or memory.progress.streak.failed_at != LONG_AGO
    new_failures = record.setbacks & record.telling & timeline.ended_after(saved.streak.failed_at)
    if not (record.is_muted and has_failed_before and new_failures):
        return 0
    passes = record.passes & record.counted & record.telling & timeline.ended_after(saved.as_of)
    passes &= BitMap(range(new_failures.min()))
    return saved.streak.passes + record.history.passes(passes, timeline)
