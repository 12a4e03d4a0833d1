"""Which green jobs' logs a proof or a recovery waits on. No others are worth a request."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, Memory, State
from flakewarden.model.jobs import Conclusion, Origin, RunStatus
from flakewarden.model.policy import Policy
from flakewarden.rules.evidence import Evidence, History

Awaited = tuple[RunStatus, str]  # with the name of a lane


def awaited_logs(
    evidence: Evidence, issues: Iterable[Issue], statuses: Iterable[RunStatus], policy: Policy
) -> dict[RunStatus, set[str]]:
    """The lanes to read in each run, oldest first, so that a streak never skips what is unread."""
    runs = _Runs(evidence, statuses, policy)
    wanted = defaultdict(set)
    for status, lane in (*runs.for_proofs(), *runs.for_recoveries(issues)):
        wanted[status].add(lane)
    return dict(sorted(wanted.items(), key=lambda pair: _age(pair[0])))


def _age(status: RunStatus) -> tuple[float, int]:
    return status.run.created_at.timestamp(), status.run.id


class _Runs:
    def __init__(self, evidence: Evidence, statuses: Iterable[RunStatus], policy: Policy) -> None:
        self._evidence, self._timeline, self._policy = evidence, evidence.timeline, policy
        jobs = self._timeline.jobs
        self._logged = BitMap(at for at, job in enumerate(jobs) if job.reading and job.reading.from_log)
        self._of_workflow: defaultdict[str, list[RunStatus]] = defaultdict(list)
        self._on_trunk: defaultdict[tuple[str, str], list[RunStatus]] = defaultdict(list)
        for status in sorted(statuses, key=_age):
            run = status.run
            if run.trusted and not status.idle and status.conclusion is not Conclusion.CANCELLED:
                self._of_workflow[run.workflow].append(status)
                if run.origin(policy.jobs) is Origin.TRUNK:
                    self._on_trunk[run.workflow, run.branch].append(status)

    def for_proofs(self) -> Iterator[Awaited]:
        """The runs before and after each failure on trunk that no re-run has undone."""
        timeline = self._timeline
        candidates = self._logged & timeline.usable & timeline.regular & timeline.trunk
        unproved = BitMap()
        for history in self._evidence.histories.values():
            unproved.update(at for at in history.never_passed & candidates if self._is_unproved(history, at))
        for position in unproved:
            run = timeline.jobs[position].run
            series, age = self._on_trunk[run.workflow, run.branch], (run.created_at.timestamp(), run.id)
            before, after = bisect_left(series, age, key=_age), bisect_right(series, age, key=_age)
            earlier = next((it for it in reversed(series[:before]) if it.run.sha != run.sha), None)
            later = next((it for it in series[after:] if it.run.sha != run.sha), None)
            again = next((it for it in series[after:] if it.run.sha == run.sha), None)
            for status in filter(None, (earlier, later, again)):
                yield status, timeline.lanes[position].name

    def for_recoveries(self, issues: Iterable[Issue]) -> Iterator[Awaited]:
        """The runs since each test was disabled, of the jobs in which it flaked."""
        reporting = {
            lane[:2]
            for job, lane in zip(self._timeline.jobs, self._timeline.lanes, strict=True)
            if job.has_report
        }
        for issue in issues:
            for entry in issue.entries if issue.is_open else ():
                memory = issue.marker.memories.get(entry.test, Memory())  # none until it is adopted
                if memory.state is State.CLOSED or not memory.platforms:
                    continue
                lanes = {tuple(job) for job in memory.flaked_in} or self._failed_in(entry.test)
                for workflow, name in lanes - reporting:
                    yield from (
                        (it, name) for it in self._of_workflow[workflow] if self._counts_for(memory, it)
                    )

    def _is_unproved(self, history: History, position: int) -> bool:
        on_commit = self._timeline.in_lane_on(position, self._timeline.jobs[position].run.sha)
        has_passed = any(other > position and other in history.passed for other in on_commit)
        return not has_passed and not history.results[position].doubt

    def _failed_in(self, listed: TestId) -> set[tuple[str, ...]]:
        """For an issue that a person wrote, and so names no job."""
        histories = self._evidence.histories
        covered = self._policy.tests.matching.covered([listed], histories).get(listed, ())
        return {
            self._timeline.lanes[at][:2] for test in covered for at in histories[test].failed & self._logged
        }

    def _counts_for(self, memory: Memory, status: RunStatus) -> bool:
        needs_trunk = memory.progress.runs_on_trunk or memory.first_flake is not None
        is_on_trunk = status.run.origin(self._policy.jobs) is not Origin.BRANCH
        since = min(map(memory.since, memory.platforms))
        return status.run.created_at >= since and (is_on_trunk or not needs_trunk)
