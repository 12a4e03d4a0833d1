"""Which green jobs' logs a proof or a recovery waits on. No others are worth a request."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, JobName, Memory
from flakewarden.model.jobs import Conclusion, Origin, RunStatus
from flakewarden.model.policy import Policy
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.timeline import union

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
        self._logged, self._reported = BitMap(), BitMap()
        for position, job in enumerate(self._timeline.jobs):
            if job.reading:
                (self._logged if job.reading.from_log else self._reported).add(position)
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
            failures = history.never_passed & candidates
            unproved.update(position for position in failures if self._is_unproved(history, position))
        for position in unproved:
            run = timeline.jobs[position].run
            series, age = self._on_trunk[run.workflow, run.branch], (run.created_at.timestamp(), run.id)
            before, after = bisect_left(series, age, key=_age), bisect_right(series, age, key=_age)
            earlier = next((other for other in reversed(series[:before]) if other.run.sha != run.sha), None)
            later = next((other for other in series[after:] if other.run.sha != run.sha), None)
            again = next((other for other in series[after:] if other.run.sha == run.sha), None)
            for status in filter(None, (earlier, later, again)):
                yield status, timeline.lanes[position].name

    def for_recoveries(self, issues: Iterable[Issue]) -> Iterator[Awaited]:
        """The runs since each test was disabled, of the jobs in which it flaked."""
        reporting = self._timeline.names_of(self._reported)
        listed = ((issue, entry.test) for issue in issues if issue.is_open for entry in issue.entries)
        for issue, test in listed:
            memory = issue.memory(test)
            if not memory.platforms:  # it is not yet adopted, or names no valid platform
                continue
            for job in (set(memory.flaked_in) or self._failed_in(test)) - reporting:
                statuses = self._of_workflow[job.workflow]
                yield from ((status, job.name) for status in statuses if self._counts_for(memory, status))

    def _is_unproved(self, history: History, position: int) -> bool:
        on_commit = self._timeline.in_lane_on(position, self._timeline.jobs[position].run.sha)
        has_passed = any(other > position and other in history.passed for other in on_commit)
        return not has_passed and not history.results[position].doubt

    def _failed_in(self, listed: TestId) -> set[JobName]:
        """For an issue that a person wrote, and so names no job."""
        histories = self._evidence.histories
        covered = self._policy.tests.matching.covered([listed], histories).get(listed, ())
        return self._timeline.names_of(union(histories[test].failed for test in covered) & self._logged)

    def _counts_for(self, memory: Memory, status: RunStatus) -> bool:
        needs_trunk = memory.progress.runs_on_trunk or memory.first_flake is not None
        is_on_trunk = status.run.origin(self._policy.jobs) is not Origin.BRANCH
        since = min(map(memory.since, memory.platforms))
        return status.run.created_at >= since and (is_on_trunk or not needs_trunk)
