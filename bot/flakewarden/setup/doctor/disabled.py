"""Whether jobs obey the list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, State
from flakewarden.model.jobs import Conclusion, Job
from flakewarden.model.policy import Policy
from flakewarden.rules.evidence import Evidence
from flakewarden.setup.doctor.findings import Finding, Level, some

_CHECK = "disabled"
_GRACE = timedelta(minutes=15)  # for a change to be published, and to pass through caches
_CURE = (
    "Give the job the list: FLAKEWARDEN_LIST with the pytest plugin, or `flakewarden gate`. "
    "Under tox add `pass_env = FLAKEWARDEN_*`, and with PYTEST_DISABLE_PLUGIN_AUTOLOAD add "
    "`-p pytest_flakewarden`: `flakewarden init` prints all that the job needs. "
    "If it has that, look in its log for why the list was not fetched."
)


@dataclass(frozen=True)
class _Sighting:
    """A disabled test that ran in a job."""

    test: TestId
    position: int  # of the job
    state: State
    failed: bool  # and was not muted
    muted: bool


def check(evidence: Evidence, policy: Policy, issues: Sequence[Issue]) -> Iterator[Finding]:
    if not any(issue.is_open and issue.entries for issue in issues):
        return
    if _relies_on_reruns(evidence, policy):
        text = "The list is not published and no job shows that it reads one, so only re-runs act on it."
        yield Finding(_CHECK, Level.OK, text)
        return
    jobs, sightings = evidence.timeline.jobs, list(_sightings(evidence, policy, issues))
    failures = defaultdict(set)
    for seen in sightings:
        if seen.failed:
            failures[seen.position].add(seen.test)

    def is_to_blame(seen: _Sighting) -> bool:
        """`gate` leaves a failure in the report, so only a job with no other cause to fail tells."""
        job = jobs[seen.position]
        alone = job.reading is not None and job.reading.failed <= len(failures[seen.position])
        is_left_to_reruns = policy.reruns.enabled and not job.has_report and seen.state is State.MUTED
        return seen.failed and job.conclusion is Conclusion.FAILURE and alone and not is_left_to_reruns

    def shows_no_list(seen: _Sighting) -> bool:
        """A log has no sign of one to give, and a team that uploads no reports may have chosen re-runs."""
        job = jobs[seen.position]
        is_forgiven = seen.failed and job.conclusion is Conclusion.SUCCESS
        return job.has_report and not (_reads_list(job) or seen.muted or is_forgiven)

    def finding(found: list[_Sighting], level: Level, what: str) -> Finding:
        tests = some(str(seen.test) for seen in found)
        names = some(jobs[seen.position].name for seen in found)
        return Finding(_CHECK, level, what.format(tests, names), _CURE, jobs[found[0].position].url)

    if red := list(filter(is_to_blame, sightings)):
        yield finding(red, Level.PROBLEM, "Although disabled, {} still failed {}.")
    elif running := [seen for seen in sightings if seen.state is State.SKIPPED]:
        what = "Although listed as skipped, {} still ran in {}. That is right only where `gate` cannot skip."
        yield finding(running, Level.WARNING, what)
    elif unmuted := list(filter(shows_no_list, sightings)):
        what = "Although listed as muted, {} ran in {} with no sign of the plugin or `gate`."
        yield finding(unmuted, Level.WARNING, what)
    else:
        yield Finding(_CHECK, Level.OK, "No recent job on trunk went against the list.")


def _reads_list(job: Job) -> bool:
    """The plugin and `gate --output` name their platforms in the report."""
    return job.reading is not None and bool(job.reading.platforms)


def _relies_on_reruns(evidence: Evidence, policy: Policy) -> bool:
    is_read = any(map(_reads_list, evidence.timeline.jobs))
    return policy.reruns.enabled and not policy.publish.branch and not is_read


def _sightings(evidence: Evidence, policy: Policy, issues: Sequence[Issue]) -> Iterator[_Sighting]:
    """In the last trunk job that had each test. A pull request may run it on purpose."""
    timeline = evidence.timeline
    entries = [(issue, entry) for issue in issues if issue.is_open for entry in issue.entries]
    covered = policy.tests.matching.covered((entry.test for _, entry in entries), evidence.histories)
    usable = (timeline.trunk - timeline.queue) & timeline.regular & timeline.usable
    for issue, entry in entries:
        memory = issue.marker.memories.get(entry.test)
        since = max(memory.changed.values(), default=issue.changed_at) if memory else issue.changed_at
        bound = usable & timeline.on(entry.platforms) & timeline.started_since(since + _GRACE)
        for test in covered.get(entry.test, ()):
            history = evidence.histories[test]
            had_it = bound & (history.ran | history.skipped)
            last = {timeline.lanes[position]: position for position in had_it}
            for latest in (position for position in last.values() if position in history.ran):
                # A flaky test mostly passes, and only a failure shows whether it is muted.
                position = max(bound & history.never_passed & timeline.in_lane(latest), default=latest)
                result = history.results.get(position)
                failed = result is not None and result.fails_job
                yield _Sighting(
                    test, position, issue.state, failed, muted=result is not None and result.muted
                )
