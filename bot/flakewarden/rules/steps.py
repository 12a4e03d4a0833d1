"""What a job's steps say of its failure."""

import re
from datetime import timedelta

from flakewarden.model.jobs import Conclusion, Job, Step

_SECOND = timedelta(seconds=1)  # steps are timed in whole ones
_RUNS_TESTS = re.compile(
    r"(?<!\bla)test(s|ing|sum)?\b|\b(specs?|rspec|jest|mocha|playwright|cypress|tox|nox|e2e|phpunit|ginkgo)\b",
    re.IGNORECASE,
)
_SERVES_TESTS = re.compile(
    r"\b(upload|publish|report(s|er)?|results?|summary|install|set ?up|prepare|cache|lint)\b|^Post ",
    re.IGNORECASE,
)
_SENDS_COVERAGE = re.compile(r"codecov|coveralls|^upload\b.*\bcoverage\b", re.IGNORECASE)
_RUNNERS_OWN = ("Set up job", "Initialize containers", "Stop containers", "Complete job")


def failed_steps(job: Job) -> list[Step]:
    return [step for step in job.steps if step.conclusion.is_red]


def steps_with_tests(job: Job) -> list[Step]:
    """The step in which its report is dated, or else those that are named for tests. There may be none."""
    at = job.reading.tested_at if job.reading else None
    dated = [
        step
        for step in job.steps
        if at and step.started_at and step.ended_at and step.started_at <= at < step.ended_at + _SECOND
        if step.conclusion is not Conclusion.SKIPPED
    ]
    named = [
        step for step in job.steps if _RUNS_TESTS.search(step.name) and not _SERVES_TESTS.search(step.name)
    ]
    # In the second that two steps share, the date fits both.
    return [step for step in dated if step in named] or dated or named


def steps_up_to_failure(job: Job) -> list[Step]:
    """Up to the first that failed or, as when its runner is lost, never ended. Empty if none did."""
    stops = (step.number for step in job.steps if step.conclusion.is_red or not step.conclusion)
    last = next(stops, 0)
    return [step for step in job.steps if step.number <= last]


def failed_up_to_tests(job: Job) -> bool:
    """Whether it stopped at or before its last step with tests, and so not in a deploy."""
    reached, with_tests = steps_up_to_failure(job), steps_with_tests(job)
    return bool(reached and with_tests) and reached[-1].number <= with_tests[-1].number


def failed_besides_tests(job: Job) -> list[Step]:
    """Failed tests account for one failed step: their own or, if nothing shows which that is, the first."""
    failed = failed_steps(job)
    with_tests = steps_with_tests(job) or [step for step in failed if not _SERVES_TESTS.search(step.name)]
    accounted = next((step for step in failed if step in with_tests), None)
    return [step for step in failed if step is not accounted]


def skipped_after_failure(job: Job) -> list[Step]:
    """Those that might have found a bug."""
    failed = failed_steps(job)
    after = [step for step in job.steps if failed and step.number > failed[0].number]
    return [step for step in after if step.conclusion is Conclusion.SKIPPED and not only_tidies(step, job)]


def only_tidies(step: Step, job: Job) -> bool:
    """Whether it is the runner's own, cleans up after an action, or sends coverage."""
    if step.name in _RUNNERS_OWN or any(step.name == f"Post {other.name}" for other in job.steps):
        return True
    return bool(_SENDS_COVERAGE.search(step.name)) and not _RUNS_TESTS.search(step.name)
