"""How far a disabled test has come back. A skip is never a pass, and silence is never recovery."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby, pairwise

from pyroaring import BitMap

from flakewarden.model.guards import is_caught
from flakewarden.model.issues import LONG_AGO, JobName, Memory, Progress, State, Tally
from flakewarden.model.platforms import EVERYWHERE, platform_name, where
from flakewarden.model.policy import Policy
from flakewarden.model.wording import counted, span
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.flakes import BROKEN_AFTER, broken_jobs
from flakewarden.rules.logs import longest_unread_stretch
from flakewarden.rules.lost_reports import silent_jobs
from flakewarden.rules.proving import ProvingJobs
from flakewarden.rules.timeline import longest_stretch

GAP_FACTOR = 4
LONG_QUIET = timedelta(days=30)
BROKEN = "broken"  # the key of that notice
_MAX_DOUBLINGS = 10
_MENDED_AFTER = 5  # passes in a row


@dataclass(frozen=True)
class Need:
    """One thing that a test must show to take its next step."""

    have: float
    want: float
    text: str

    @property
    def met(self) -> bool:
        return self.have >= self.want


class Recovery:
    """How far one disabled test has recovered, in the runs created since it last changed state."""

    def __init__(
        self, memory: Memory, history: History, evidence: Evidence, policy: Policy, now: datetime
    ) -> None:
        self.memory, self._history, self._evidence = memory, history, evidence
        self._kept = _carried_over(memory.progress, evidence.unseen_until)
        self._timeline, self._policy, self._now = evidence.timeline, policy, now
        self._muted = memory.state is State.MUTED
        self._window = self._timeline.started_since(now - policy.disable.window) & self._timeline.usable

    @property
    def next_state(self) -> State:
        return State.MUTED if not self._muted and self._policy.recover.probation else State.CLOSED

    @property
    def ready(self) -> bool:
        return bool(self._jobs) and all(need.met for need in self.needs)

    @cached_property
    def needs(self) -> list[Need]:
        needs = list(self._streak_needs() if self._muted else self._pass_needs())
        if self.next_state is State.CLOSED:
            doublings = 0 if self._muted else min(self.memory.closes, _MAX_DOUBLINGS)
            wait = self._policy.recover.quiet * 2**doublings
            so_far = f"{span(self._quiet)} without a failure, of {span(wait)}"
            text = so_far if self._quiet < wait else f"{span(wait)} without a failure"
            needs.append(Need(self._quiet.total_seconds(), wait.total_seconds(), text))
        return needs

    @property
    def reason(self) -> str:
        state = f"{self.memory.state.capitalize()} on {where(self.memory.platforms)}"
        if not self.memory.platforms:
            return "Not disabled: its issue names no valid platform."
        if not self._jobs:
            return f"{state}. No job has run it in the last {span(self._policy.disable.window)}."
        step = "be muted" if self.next_state is State.MUTED else "be let back in"
        return f"{state}. {'Ready to' if self.ready else 'To'} {step}: {self.shown}."

    @property
    def shown(self) -> str:
        return "; ".join(need.text for need in self.needs)

    @cached_property
    def progress(self) -> Progress:
        saved, timeline = self._kept, self._timeline
        streak = Tally()
        if self._muted:
            # A flake that widened the issue broke the streak too, though it came before its platform's start.
            passes = self._counted & self._telling & timeline.started_since(self._changed_at)
            streak = self._tally(passes, self._failures, saved.streak)
            trunk = {
                platform: self._tally(passes & jobs & self._lead, self._failures, self._saved(platform))
                for platform, jobs in self._jobs.items()
            }
        else:
            trunk = {
                platform: self._tally(jobs & timeline.trunk, jobs & self._failures, self._saved(platform))
                for platform, jobs in self._jobs.items()
            }
        return Progress(
            as_of=max(saved.as_of, self._last_end(self._evidence.settled)),
            quiet_since=max(saved.quiet_since, self._last_end(self._failures)),
            trunk_failed_at=max(saved.trunk_failed_at, self._last_end(self._failures & timeline.trunk)),
            longest_gap=max([saved.longest_gap, *self._gaps()]),
            streak=streak,
            trunk=trunk,
            runs_on_trunk=self._runs_on_trunk,
            fails_alone_in=self._fails_alone_in,
        )

    @cached_property
    def notices(self) -> dict[str, str]:
        """What its owner should hear once, by a key that the marker remembers."""
        history, window = self._history, span(self._policy.disable.window)
        if self._broken_in is not None:
            job = self._timeline.jobs[self._broken_in]
            return {
                BROKEN: f"It is now broken, not flaky: its last {BROKEN_AFTER} trunk results in {job.name} "
                f"are failures. {self._effect_on_ci(self._broken_in)}"
            }
        start = self._now - self._policy.disable.window
        overdue = [platform for platform in self.memory.platforms if self.memory.since(platform) <= start]
        has_unread = self._evidence.unread_since or self._evidence.passed_over
        if not overdue or not self._window & self._timeline.trunk or has_unread:
            return {}
        if not (history.ran | history.skipped) & self._window:
            return {
                "gone": f"It seems to have left the suite: no report of the last {window} holds it. "
                "If it was removed or renamed, close this issue."
            }
        cure = "Check that its jobs still run it." if self._muted else "Add a rerun-disabled job, or mute it."
        return {
            f"silent {platform}": f"Nothing runs it on {where([platform]).replace('every', 'any')}: "
            f"it has no results there from the last {window}, so it cannot recover. {cure}"
            for platform in overdue
            if not history.ran & self._window & self._timeline.on([platform])
        }

    def has_left(self, fellow: "Recovery") -> bool:
        """Whether trunk has not even named it in the last jobs in which `fellow` earned its step."""
        latest = (fellow._passes & fellow._counted & self._timeline.trunk)[-self._policy.recover.min_jobs :]
        named = self._history.reported & self._timeline.trunk
        return bool(latest) and not named.range_cardinality(latest.min(), len(self._timeline.jobs))

    @property
    def last_worked_at(self) -> datetime:
        """Its last pass on trunk. If it is broken, that is the last in the job where it is."""
        timeline = self._timeline
        jobs = self._counted if self._broken_in is None else timeline.in_lane(self._broken_in)
        return self._last_end(self._history.passed & jobs & timeline.trunk & self._evidence.settled)

    @cached_property
    def _broken_in(self) -> int | None:
        broken = broken_jobs(self._history, self._counted & self._window, self._evidence)
        return next(filter(self._is_unlike_its_flakes, broken), None)

    def _effect_on_ci(self, failure: int) -> str:
        known = self.memory.known_flakes
        if self._muted and known and is_caught(self._history.results[failure], known.guard):
            return "Its guard does not forgive that, so it fails CI."
        return "While it is disabled, that does not fail CI."

    def _is_unlike_its_flakes(self, last_failure: int) -> bool:
        """A very flaky test often fails a few times running, so a breakage must far outlast those."""
        jobs = self._timeline.in_lane(last_failure) & self._timeline.trunk & self._window
        jobs &= BitMap(range(last_failure + 1))  # a job of an older commit may have passed since
        passes, failures = self._history.passed & jobs, self._history.never_passed & jobs
        running = failures.range_cardinality(passes.max() if passes else 0, last_failure + 1)
        return running >= BROKEN_AFTER * _longest_flaky_spell(failures, passes)

    def _pass_needs(self) -> Iterator[Need]:
        recover = self._policy.recover
        for platform, tally in self.progress.trunk.items():
            text = _so_far(
                tally.passes, recover.min_passes, "pass", "passes", f"on {platform_name(platform)}"
            )
            yield Need(tally.passes, recover.min_passes, text)
            text = _so_far(tally.jobs, recover.min_jobs, "trunk job", "trunk jobs", "there")
            yield Need(tally.jobs, recover.min_jobs, text)

    def _streak_needs(self) -> Iterator[Need]:
        progress, recover = self.progress, self._policy.recover
        wanted = recover.min_streak
        if not self._long_quiet:
            wanted = max(wanted, min(GAP_FACTOR * progress.longest_gap, recover.max_streak))
        streak = progress.streak.passes
        yield Need(streak, wanted, _so_far(streak, wanted, "pass", "passes", "in a row"))
        for platform, tally in progress.trunk.items():
            if not tally.jobs:
                yield Need(0, 1, f"no {self._a_pass} on {platform_name(platform)} yet")
            else:
                yield from self._job_needs(platform, tally)

    def _job_needs(self, platform: str, tally: Tally) -> Iterator[Need]:
        passes = (self._passes & self._jobs[platform] & self._lead) - self._timeline.ended_before(
            tally.failed_at
        )
        awaited = self._proving.awaited(self._places[platform])
        # A single job's passes are the tally's, which the marker keeps.
        for job, runs in awaited.items() if len(awaited) > 1 else ():
            if not runs.intersect(passes):
                yield Need(0, 1, f"no {self._a_pass} yet in {job.name}, where it flaked")

    @cached_property
    def _passes(self) -> BitMap:
        """The jobs that passed it cleanly, where that says something."""
        proving = BitMap.union(BitMap(), *map(self._proving.among, self._places.values()))
        return self._history.clean & self._evidence.settled & proving

    @cached_property
    def _proving(self) -> ProvingJobs:
        recent = self._timeline.started_since(self._now - self._policy.disable.window)
        may_hold_it = self._history.reported | self._timeline.unreported
        return ProvingJobs(self.memory.flaked_in, self._timeline, seen=recent & self._lead & may_hold_it)

    @cached_property
    def _runs_on_trunk(self) -> bool:
        memory = self.memory
        flaked_there = memory.first_flake is not None and not memory.branches_only
        known = memory.progress.runs_on_trunk or flaked_there
        return known or self._history.reported.intersect(self._timeline.trunk)

    @property
    def _lead(self) -> BitMap:
        """The jobs that have the last word."""
        return self._timeline.trunk if self._runs_on_trunk or not self._muted else self._timeline.regular

    @property
    def _a_pass(self) -> str:
        return "trunk pass" if self._runs_on_trunk else "pass"

    @cached_property
    def _places(self) -> dict[str, BitMap]:
        """The jobs of each platform on which it must recover."""
        timeline, memory = self._timeline, self.memory
        if EVERYWHERE in memory.platforms:
            # Rerun-disabled jobs alone may never close it, so a place with no others must not hold it back.
            recent = timeline.started_since(self._now - self._policy.disable.window)
            recent &= timeline.regular if self._muted else recent
            due = self._history.ran & self._window & recent
            if due:
                concluded = recent & timeline.trunk & timeline.concluded
                due |= silent_jobs(timeline, concluded, self._history.ran, memory.flaked_in)
            return {name: jobs for name, jobs in sorted(timeline.by_platform.items()) if jobs.intersect(due)}
        return {name: timeline.on([name]) for name in memory.platforms}

    @cached_property
    def _jobs(self) -> dict[str, BitMap]:
        """For each of those platforms, the jobs that count."""
        timeline, memory = self._timeline, self.memory
        return {
            name: jobs & timeline.usable & timeline.started_since(memory.since(name))
            for name, jobs in self._places.items()
        }

    @cached_property
    def _counted(self) -> BitMap:
        return BitMap.union(BitMap(), *self._jobs.values())

    @cached_property
    def _fails_alone_in(self) -> tuple[JobName, ...]:
        """The rerun-disabled jobs in which its flake, and not just a breakage, has shown while muted."""
        if not self._muted:
            return ()
        known, jobs = self.memory.known_flakes, set(self.memory.progress.fails_alone_in)
        for position in self._failures - self._timeline.regular:
            result, lane = self._history.results[position], self._timeline.lanes[position]
            if result.passes or not known or not result.shape or result.shape in known.cures:
                jobs.add(JobName(lane.workflow, lane.name))
        return tuple(sorted(jobs))

    @cached_property
    def _telling(self) -> BitMap:
        """The jobs in which a pass shows that its flake is gone. One that depends on order passes alone."""
        timeline = self._timeline
        repeating = (timeline.named(*job) & timeline.trunk for job in self._fails_alone_in)
        return BitMap.union(timeline.regular, *repeating)

    @cached_property
    def _failures(self) -> BitMap:
        """A skipped test runs on a branch only while someone works on it, so that is no setback."""
        timeline = self._timeline
        jobs = timeline.trunk | timeline.regular if self._muted else timeline.trunk
        return self._history.failed & self._counted & jobs

    @property
    def _quiet(self) -> timedelta:
        return max(self._time_since(self.progress.quiet_since), self._long_quiet)

    @property
    def _long_quiet(self) -> timedelta:
        """Its time muted with no trunk failure, if that is long and branches' own bugs still fail it."""
        time = self._time_since(max(self.progress.trunk_failed_at, self._changed_at))
        fails_on_branches = (self._failures - self._lead).intersect(self._window)
        return time if self._muted and time >= LONG_QUIET and fails_on_branches else timedelta()

    @property
    def _changed_at(self) -> datetime:
        return max(map(self.memory.since, self.memory.platforms), default=LONG_AGO)

    def _time_since(self, moment: datetime) -> timedelta:
        return min(self._watched_until, self._evidence.unread_since or self._now) - moment

    @cached_property
    def _watched_until(self) -> datetime:
        """A muted test fails in green jobs. So its time stops at the first unread since it last ran."""
        gaps, last_ran = self._evidence.passed_over, self._last_end(self._history.ran & self._counted)
        first = bisect_right(gaps, last_ran)
        return min(gaps[first], self._now) if self._muted and first < len(gaps) else self._now

    def _saved(self, platform: str) -> Tally:
        saved = self._kept
        return saved.trunk.get(platform, Tally(failed_at=saved.streak.failed_at))

    def _tally(self, jobs: BitMap, failures: BitMap, saved: Tally) -> Tally:
        """The passes since the last failure. The marker makes up for jobs that the evidence lacks."""
        timeline, history = self._timeline, self._history
        passes = (jobs & self._passes) - timeline.ended_before(saved.failed_at)
        if failures:
            passes.remove_range(0, failures.max() + 1)
        failed_at = max(saved.failed_at, self._last_end(failures))
        seen = Tally(history.passes(passes, timeline), len(passes), failed_at)
        if failed_at > saved.failed_at:
            return seen
        new = passes & timeline.ended_after(self.memory.progress.as_of)
        return max(
            seen, Tally(saved.passes + history.passes(new, timeline), saved.jobs + len(new), failed_at)
        )

    def _gaps(self) -> Iterator[int]:
        """The passes between each two failures, since the first flake."""
        timeline, memory, saved = self._timeline, self.memory, self.memory.progress
        jobs = self._counted
        if memory.first_flake:
            jobs = (
                timeline.on(memory.platforms) & timeline.usable & timeline.started_since(memory.first_flake)
            )
        failures = self._history.failed & jobs & self._telling
        passes = self._passes & jobs & self._telling
        yield longest_stretch(passes, between=failures)
        yield longest_unread_stretch(failures, passes, timeline, self._policy.jobs)
        # A rerun-disabled job gives many passes, so a gap that holds one is longer than its count of jobs.
        ranks = {failures.rank(job) for job in passes - timeline.regular}
        for rank in ranks - {0, len(failures)}:
            yield self._history.passes(passes & BitMap(range(failures[rank - 1], failures[rank])), timeline)

        new = timeline.ended_after(saved.as_of)
        failed_before = memory.first_flake or saved.streak.failed_at != LONG_AGO
        if failed_before and (ending := failures & new):
            before = passes & new & BitMap(range(ending.min()))
            yield self._kept.streak.passes + self._history.passes(before, timeline)

    def _last_end(self, jobs: BitMap) -> datetime:
        return self._timeline.jobs[jobs.max()].ended_at if jobs else LONG_AGO


def _so_far(have: int, want: int, one: str, several: str, place: str) -> str:
    if have > want:
        return f"{counted(have, one, several)} {place} ({want} needed)"
    return f"{have} of {counted(want, one, several)} {place}"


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


def _longest_flaky_spell(failures: BitMap, passes: BitMap) -> int:
    """The most failures between two passes. A long spell that many passes followed was a breakage."""
    jobs = failures | passes
    jobs.remove_range(0, passes.min() if passes else jobs.max() + 1)
    lengths = [len(list(spell)) for _, spell in groupby(jobs, failures.__contains__)]
    spells = list(pairwise(lengths))[1::2]
    return max(
        (failed for failed, passed in spells if failed < BROKEN_AFTER or passed < _MENDED_AFTER), default=0
    )
