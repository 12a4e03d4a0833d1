"""What a job's log tells: the runs of test runners in it, and the steps that failed."""

from dataclasses import dataclass, field

from flakewarden.model.identity import Key
from flakewarden.model.results import Outcome, Result, add_up


@dataclass(frozen=True)
class Counts:
    """A runner's own summary."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0  # also those that were expected to fail

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped


@dataclass
class LoggedRun:
    """One start of one runner. Tests and suites are spelt as its report would spell them."""

    runner: str
    tests: dict[Key, Result] = field(default_factory=dict)  # those that it names
    scopes: dict[Key, str] = field(default_factory=dict)  # of those that have one
    counts: Counts | None = None  # None if its summary never came
    problem: str = ""  # why tests may be missing, as a clause: "it stopped at the first failure"

    suites: set[str] = field(default_factory=set)  # files, packages or classes that were seen to run
    suites_with_skips: set[str] | None = None  # None if the log does not say where its skips were
    cached: set[str] = field(default_factory=set)  # suites whose result was replayed; "" for them all
    names_every_pass: bool = False  # so a test that it does not name did not run
    deselected: bool = False  # a filter, a shard or `only` left tests out
    muted: bool = False  # flakewarden let a failure off

    died_in: Key | None = None  # the test that was running when it crashed or was killed

    task: str = ""  # Gradle's, which is all that it says of a green run
    step: str = ""  # the command or action, as the log heads it
    prefix: str = ""  # what pnpm, turbo or Docker put before each of its lines

    @property
    def complete(self) -> bool:
        return self.counts is not None and not self.problem

    def add(self, test: Key, result: Result, *, retry: bool = False) -> None:
        """A name that repeats is taken for another test, unless it is known to be a `retry`."""
        earlier = self.tests.get(test)
        self.tests[test] = result if earlier is None else add_up([earlier, result], one_test=retry)


@dataclass(frozen=True)
class FailedStep:
    step: str  # as in LoggedRun
    error: str  # the few lines that say why
    in_tests: bool  # a run in it names or counts a failure; if not, it may be a job flake


@dataclass
class JobLog:
    runs: list[LoggedRun] = field(default_factory=list)
    failed_steps: list[FailedStep] = field(default_factory=list)


def shows_pass(log: JobLog, test: Key, runner: str, failed_in: LoggedRun | None = None) -> bool:
    """Whether this log shows that the test ran and passed.

    `runner` is the test's own, or "" if unknown. `failed_in` is a run of the same job in which the test
    failed. A run of as many tests, with no more skips, left out none that ran there.
    """
    runs = [run for run in log.runs if runner in ("", run.runner)]
    if not runs or not all(run.complete for run in runs):
        return False
    fresh = [run for run in runs if "" not in run.cached and not _holds(run.cached, test[0])]
    named = [run.tests[test].outcome for run in fresh if test in run.tests]
    if named:
        return Outcome.PASSED in named and set(named) <= {Outcome.PASSED, Outcome.SKIPPED}
    if any(run.muted for run in runs):
        return False
    return any(_implies_pass(run, test[0], bool(runner), failed_in) for run in fresh)


def _implies_pass(run: LoggedRun, suite: str, is_its_runner: bool, failed_in: LoggedRun | None) -> bool:
    counts = run.counts
    if counts is None or run.names_every_pass:
        return False
    if run.suites and not _holds(run.suites, suite):
        return False
    if run.task:
        return failed_in is not None and failed_in.task == run.task and not counts.failed
    if not run.suites and not (is_its_runner and counts.passed):
        return False
    before = failed_in.counts if failed_in and failed_in.complete else None
    if before and counts.total == before.total and counts.skipped <= before.skipped:
        return True
    if run.deselected or (before and not run.suites and counts.total < before.total):
        return False
    if run.suites_with_skips is None:
        return not counts.skipped
    return not _holds(run.suites_with_skips, suite)


def _holds(suites: set[str], suite: str) -> bool:
    """A Python module holds the suites of its classes, and a Java class those of its inner ones."""
    return suite in suites or any(suite.startswith((f"{outer}.", f"{outer}$")) for outer in suites)
