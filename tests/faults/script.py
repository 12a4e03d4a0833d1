"""A seeded story of CI runs and people's edits. It ignores what the bot does, so its end is known.

Each test has a part whose end is beyond doubt, whenever the bot gets round to it. Those that flake a set
number of times then leave the suite, so that one lost or doubled report changes what is disabled.
"""

import random
from collections import Counter
from datetime import timedelta

from flakewarden.sandbox import LostLog, SandboxJob
from flakewarden.sandbox.state.checks import CheckRun
from tests.ci import FAIL, LINUX, PASS, RETRIED, SUITE, WINDOWS, job, push, rerun
from tests.collect.logs import failing, passing

RUNS = 7
TAIL = 2
FLAKY = ("retried", "its_neighbour", "rerun", "blipped", "test_slice")
CHECK_RUN = "Test Results"
POLICY = b"""
github.write_interval = 0
publish.branch = "data"
recover = { min_streak = 2, quiet = "1m" }
disable.group_at = 2
"""


def parts(rng):
    """For each test, its outcome on Linux in each run."""

    def flaking(times, outcome):
        runs = sorted(rng.sample(range(RUNS), times))
        return [outcome if run in runs else PASS for run in range(runs[-1] + 1)]

    return {
        ("a", "retried"): flaking(3, RETRIED),
        ("a", "its_neighbour"): flaking(3, RETRIED),
        ("b", "rerun"): flaking(3, FAIL),
        ("c", "only_twice"): flaking(2, RETRIED),
        ("d", "blipped"): [PASS, FAIL] * 3 + [PASS],
        ("e", "broken"): [PASS] * (healthy := rng.randrange(RUNS - 2)) + [FAIL] * (RUNS + TAIL - healthy),
        ("f", "fixed"): [RETRIED] * 3 + [PASS] * (RUNS + TAIL - 3),
        ("g", "enabled_by_hand"): [RETRIED] * 3,
    }


class Script:
    def __init__(self, seed, github, repo):
        self._rng, self._github, self._repo = random.Random(seed), github, repo
        self._parts = parts(self._rng)
        self.erases = self._rng.random() < 0.15
        self.jobs = Counter()  # by platform, with a report
        self.notes, self.manual = [], []
        self._elsewhere = github.add_repository("acme/elsewhere")

    def step(self, number):
        self._github.advance(timedelta(minutes=self._rng.choice([0, 0, 20, 25 * 60]) if number < RUNS else 5))
        self._run(number)
        if number in (0, 2, 3):
            lost = SandboxJob(WINDOWS, "failure", log=self._rng.choice(list(LostLog)))
            failed = push(self._github, self._repo, failing(), lost, workflow="No reports")
            rerun(self._github, failed, passing())
        if number == 4:
            self._enable_by_hand()
        if number < RUNS:
            self._rng.choice([self._open, self._open, self._change, self._change, self._rename])()
            self.annotate(random.Random(self._rng.random()))

    def expected(self):
        """What is disabled at the end, with its action and platforms."""
        by_bot = [(name, "mute", ["linux"]) for name in FLAKY]
        by_hand = [
            (
                issue.title.split()[1],
                "mute" if "muted" in issue.labels else "skip",
                ["macos" if "Platforms: mac" in issue.body else "linux"],
            )
            for issue in self.manual
            if self._repo.issues.get(issue.number) is issue and issue.state == "open"
        ]
        return sorted(by_bot + by_hand)

    def annotate(self, rng):
        """A person adds a line and a label to some issue. No decision rests on them."""
        if issues := [issue for issue in self._repo.issues.values() if not issue.locked]:
            issue, note = rng.choice(issues), f"note-{len(self.notes)}."
            body = rng.choice([f"{issue.body}\n\n{note}", issue.body.replace("\n\n", f"\n\n{note}\n\n", 1)])
            issue.edit(body=body if note in body else f"{body}\n\n{note}", labels=[*issue.labels, note])
            self.notes.append((issue, note))

    def report_as_check_run(self):
        """As a test reporter does with its workflow's token. GitHub lists that among the last run's jobs."""
        github, now = self._github, self._github.now()
        check = CheckRun(
            repo=self._repo,
            app=github.tokens[github.actions_token(self._repo)].installation.app,
            id=github.next_id(),
            name=CHECK_RUN,
            sha=list(self._repo.runs.values())[-1].sha,
            external_id=None,
            started_at=now,
            completed_at=now,
            status="completed",
            conclusion="failure",
        )
        self._repo.check_runs.append(check)

    def _run(self, number):
        tests = {test: part[number] for test, part in self._parts.items() if number < len(part)}
        on_windows = {test: PASS for test in tests if test == ("d", "blipped")}  # or its blips would be weak
        run = push(self._github, self._repo, job(LINUX, tests), job(WINDOWS, on_windows))
        self.jobs.update(["linux", "windows"])
        if tests.get(("b", "rerun")) == FAIL:
            rerun(self._github, run, job(LINUX, {("b", "rerun"): PASS}), all_jobs=self.erases)
            self.jobs.update(["linux"])

    def _enable_by_hand(self):
        title = "DISABLED enabled_by_hand (g)"
        issues = [issue for issue in self._repo.issues.values() if issue.title == title]
        for issue in issues or [self._repo.open_issue(title)]:
            issue.close()

    def _open(self):
        title = f"DISABLED test_manual_{len(self.manual)} ({SUITE})"
        self.manual.append(self._repo.open_issue(title, "Platforms: linux\n\nIt hangs."))
        self._repo.open_issue(title, author="stranger")

    def _change(self):
        changes = [
            lambda issue: issue.edit(body=issue.body.replace("Platforms: linux", "Platforms: mac", 1)),
            lambda issue: issue.edit(labels=[*issue.labels, "muted"]),
            lambda issue: issue.close(),
            lambda issue: issue.lock(),
            lambda issue: issue.delete(),
            lambda issue: issue.transfer(self._elsewhere),
        ]
        if here := [issue for issue in self.manual if self._repo.issues.get(issue.number) is issue]:
            self._rng.choice(changes)(self._rng.choice(here))

    def _rename(self):
        self._repo.rename(f"acme/name-{self._rng.randrange(10**6)}")
