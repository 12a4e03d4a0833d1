"""A repository in memory, for tests of the pure rules: no database, no GitHub and a clock of its own."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Entry, Issue, State
from flakewarden.model.jobs import Job, Reading, Run, Trigger
from flakewarden.model.policy import Policy
from flakewarden.model.results import Result
from flakewarden.rules.decide import decide
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.timeline import Timeline, ending_order

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
TEST = TestId("tests.test_views.TestViews", "test_slice")

LINUX, WINDOWS, MACOS = "test (linux)", "test (windows)", "test (macos)"
RERUN_LINUX, RERUN_WINDOWS = "rerun-disabled (linux)", "rerun-disabled (windows)"

PASS, FAIL, SKIP = Result(passes=1), Result(failures=1), Result(skips=1)
RETRY = Result(passes=1, failures=1)
REPEATS = Result(passes=50)
LOST = None  # a job whose report never came

_MINUTE = timedelta(minutes=1)


class Repo:
    """`Repo(disable={"min_flakes": 2})` sets the policy. Each run takes a minute, on a new commit."""

    def __init__(self, **policy):
        self.policy = Policy.model_validate(policy)
        self.now = START
        self.issues = {}  # by number
        self.jobs = []  # each with what its tests did
        self.test_count = 1000
        self.unread_since = None
        self.unseen_until = LONG_AGO
        self._runs, self._attempts = 0, Counter()

    def run(self, *results, on=LINUX, **how):
        """A run for each result, in the job `on`; gives the last. `how` is as for `matrix`."""
        return [self.matrix({on: result}, **how) for result in results][-1]

    def matrix(self, jobs, *, branch="main", trigger=None, sha=None, from_fork=False, **how):
        """One run. `jobs` maps a job's name to `TEST`'s result, or to a result for each of several tests."""
        self._runs += 1
        trigger = trigger or (Trigger.PUSH if branch == "main" else Trigger.PULL_REQUEST)
        run = Run(self._runs, "CI", trigger, branch, sha or f"{self._runs:040x}", self.now, from_fork)
        self.attempt(run, jobs, **how)
        return run

    def attempt(self, run, jobs, *, others=1000, **fields):
        """The next attempt of `run`. `others` more tests pass in each job, and `fields` are the `Job`'s."""
        self._attempts[run.id] += 1
        ended = self.now + _MINUTE
        usual = {"attempt": self._attempts[run.id], "started_at": self.now, "ended_at": ended}
        for name, results in jobs.items():
            tests = {TEST: results} if isinstance(results, Result) else results
            job = Job(run, name=name, **usual | {"reading": _reading(tests, others)} | fields)
            self.jobs.append((job, tests or {}))
        self.now = ended

    def wait(self, **span):
        self.now += timedelta(**span)

    def open(self, *platforms, state=State.SKIPPED, tests=(TEST,), **fields):
        """An issue that a person writes now; gives its number. No platforms means all."""
        entries = tuple(Entry.on(test, platforms or ("*",)) for test in tests)
        issue = Issue(state, entries, created_at=self.now, by_person=True, group=len(tests) > 1)
        return self._save(replace(issue, **fields))

    def edit(self, number=1, **fields):
        """A person's change, such as `state=State.CLOSED`. The marker stays as it was."""
        self._save(replace(self.issues[number], **fields))

    def evidence(self):
        timeline, histories = Timeline(self.policy), defaultdict(History)
        for job, tests in sorted(self.jobs, key=lambda pair: ending_order(pair[0])):
            position = timeline.add(job)
            for test, result in tests.items():
                histories[test].record(position, result)
        return Evidence(timeline, dict(histories), self.test_count, self.unread_since, self.unseen_until)

    def decide(self):
        return decide(self.evidence(), self.issues.values(), self.policy, self.now)

    def sync(self):
        """Decide and act; gives the kinds of the actions."""
        actions = self.decide().actions
        for action in actions:
            self._save(action.after if action.before else replace(action.after, created_at=self.now))
        return [action.kind for action in actions]

    def verdict(self, test=TEST):
        return next(verdict for verdict in self.decide().verdicts if verdict.test == test)

    def _save(self, issue):
        number = issue.number or len(self.issues) + 1
        self.issues[number] = replace(issue, number=number, changed_at=self.now)
        return number


def _reading(tests, others):
    if tests is LOST:
        return None
    ran = sum(bool(result.passes or result.failures) for result in tests.values())
    return Reading(ran + others, sum(bool(result.failures) and not result.muted for result in tests.values()))
