"""What logs add to the histories of tests, besides the results that they name."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Origin
from flakewarden.model.logs import JobLog, shows_pass
from flakewarden.model.policy import JobsPolicy
from flakewarden.rules.evidence import History
from flakewarden.rules.namesakes import move
from flakewarden.rules.timeline import Timeline, union
from flakewarden_shared.matching import Matching, bare_title, may_be_logged_as

FailingLogs = dict[TestId, dict[tuple[str, str], JobLog]]  # the last one of each job, by workflow and name


def add_implied_passes(
    histories: Mapping[TestId, History],
    timeline: Timeline,
    logs: Iterable[tuple[int, JobLog]],
    failing: FailingLogs,
) -> None:
    """Only in jobs that are known to run the test: a log cannot show that a suite there holds it."""
    run_by, named_in = defaultdict(list), {}
    for test, alike in _alike(histories).items():
        named_in[test] = union(histories[other].reported for other in alike)
        for name in _jobs_among(histories[test].ran, timeline) | set(failing.get(test, ())):
            run_by[name].append(test)

    for position, log in logs:
        job = timeline.jobs[position]
        name = (job.run.workflow, job.name)
        for test in run_by[name]:
            if position not in named_in[test] and _implies_pass(log, test, failing.get(test, {}).get(name)):
                histories[test].passed.add(position)


def join_log_names(histories: dict[TestId, History], logged: BitMap) -> None:
    """A name that only logs give is that of the one test in reports that it fits."""
    in_reports = {test for test, history in histories.items() if history.reported - logged}
    for test, alike in _alike(histories).items():
        if test in in_reports:
            continue
        reported = TestId(*Matching().as_reported(test, in_reports.intersection(alike)), test.scope)
        if reported != test:
            history = histories.pop(test)
            known = histories.setdefault(reported, History())
            move(history.reported, history, known)


def longest_unread_stretch(failures: BitMap, passes: BitMap, timeline: Timeline, policy: JobsPolicy) -> int:
    """The most passes between two failures, had every green log of their jobs on trunk been read."""
    logged = BitMap(job for job in failures & timeline.unreported if not timeline.jobs[job].has_report)
    if not logged:
        return 0
    names = timeline.names_of(logged)
    unread = union(timeline.named(*name) for name in names) & timeline.unreported_green
    opened = passes | (unread & timeline.trunk)
    jobs_in = Counter(workflow for workflow, _ in names)
    on_trunk = (run for run in timeline.unopened if run.origin(policy) is not Origin.BRANCH)
    unopened = sorted(run.created_at for run in on_trunk for _ in range(jobs_in[run.workflow]))
    unopened_before = {job: bisect(unopened, timeline.jobs[job].run.created_at) for job in failures}
    stretches = (
        opened.range_cardinality(first, second) + unopened_before[second] - unopened_before[first]
        for first, second in pairwise(failures)
    )
    return max([0, *stretches])


def is_named_by_logs(history: History, timeline: Timeline) -> bool:
    return not any(timeline.jobs[position].has_report for position in history.ran)


def _implies_pass(log: JobLog, test: TestId, failing: JobLog | None) -> bool:
    runs = [run for run in failing.runs if test[:2] in run.tests] if failing else []
    if failing and not runs:  # its scope has been taken out of its name
        runs = [run for run in failing.runs if any(failed[0] == test.suite for failed in run.tests)]
    failed_in = next(iter(runs), None)
    return shows_pass(log, test[:2], failed_in.runner if failed_in else "", failed_in)


def _alike(tests: Iterable[TestId]) -> dict[TestId, list[TestId]]:
    """Each test with those that may be it under another spelling, itself among them."""
    by_name = defaultdict(list)
    for test in tests:
        by_name[bare_title(test)].append(test)
    return {
        test: [other for other in namesakes if may_be_logged_as(test, other) or may_be_logged_as(other, test)]
        for namesakes in by_name.values()
        for test in namesakes
    }


def _jobs_among(positions: BitMap, timeline: Timeline) -> set[tuple[str, str]]:
    return {(job.run.workflow, job.name) for job in map(timeline.jobs.__getitem__, positions)}
