"""The large database: months of runs, stored through `add_report` with no XML, and its open issues."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from benchmarks.speed.product import REPOSITORY, Site
from benchmarks.speed.scale import Scale
from benchmarks.speed.suite import TRACE, names
from flakewarden.context import StoredRepo
from flakewarden.db.issues import Author
from flakewarden.issues.writing import write_issue
from flakewarden.model.identity import Key, TestId
from flakewarden.model.jobs import Conclusion, Job, Run, Trigger
from flakewarden.model.raw_issue import MUTED, SKIPPED, RawIssue
from flakewarden.model.results import Report, Result
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import decide_all

SPAN = timedelta(days=89)  # what `storage.keep` leaves, with a day to spare
RUN_TAKES = timedelta(minutes=30)
JOBS = ("test (ubuntu, 3.11)", "test (ubuntu, 3.13)", "test (windows)", "test (macos)")

_URL = "http://127.0.0.1/acme/widgets"
_AUTHOR = "maintainer"
_REPEATS = 50


class History:
    """One test in 50 fails now and then. Half the issues mute a test on Linux, and half skip one there."""

    def __init__(self, scale: Scale) -> None:
        self._scale, self._random = scale, random.Random(1)
        tests = names(scale.tests)
        self.shaky = tests[1::50]
        disabled = tests[:: scale.tests // scale.issues]
        self.muted, self.skipped = disabled[::2], disabled[1::2]
        self.sound = tests[2]
        self._tests: dict[Key, None] = dict.fromkeys((suite, name) for suite, name in tests)

    def build(self, site: Site) -> None:
        with site.warden() as warden:
            repo = warden.stored(REPOSITORY, create=True)
            now, runs = repo.clock(), self._scale.history
            for number in range(runs):
                self.add_run(repo, now - SPAN * (1 - number / runs), on_trunk=number % 3 != 2)
            self._open_issues(repo, now - SPAN)

    def add_run(self, repo: StoredRepo, at: datetime, *, on_trunk: bool = True) -> None:
        number = int(at.timestamp() * 1000)
        trigger, branch = (Trigger.PUSH, "main") if on_trunk else (Trigger.PULL_REQUEST, f"patch-{number}")
        run = Run(number, "ci.yml", trigger, branch, f"{self._random.getrandbits(160):040x}", at)
        repo.store.runs.add(run, _URL)
        reports = {name: self._regular(on_linux="ubuntu" in name) for name in JOBS}
        if on_trunk:
            reports["rerun-disabled (ubuntu)"] = self._rerun_disabled()
        for name, report in reports.items():
            job = Job(run, 1, name, at, at + RUN_TAKES, url=_URL, conclusion=Conclusion.FAILURE)
            repo.store.jobs.add_report(job, report, {name: ""})

    def _regular(self, *, on_linux: bool) -> Report:
        draw = self._random.random
        results = {test: _failure(passes=draw() < 0.7) for test in self.shaky if draw() < 0.005}
        skipped = self.skipped if on_linux else []
        if on_linux:
            results |= {test: _failure(passes=0, muted=True) for test in self.muted if draw() < 0.05}
        passed = self._tests.copy()
        for test in (*results, *skipped):
            del passed[test]
        return Report(list(passed), list(skipped), results)

    def _rerun_disabled(self) -> Report:
        def repeats() -> Result:
            flaked = self._random.random() < 0.5
            return _failure(passes=_REPEATS - 1) if flaked else Result(passes=_REPEATS)

        return Report(results={test: repeats() for test in self.muted + self.skipped}, rerun_disabled=True)

    def _open_issues(self, repo: StoredRepo, at: datetime) -> None:
        """They are typed by hand and then adopted, so each has the body and marker that a sync gives it."""
        labelled = [(test, MUTED) for test in self.muted] + [(test, SKIPPED) for test in self.skipped]
        typed = {n: _issue(n, test, label, at) for n, (test, label) in enumerate(labelled, start=1)}
        repo.store.issues.save(typed.values(), [Author(_AUTHOR, can_write=True, checked_at=at)])
        for action in decide_all(repo, issue_cache.cached_issues(repo).issues).actions:
            if raw := typed.get(action.after.number):
                text = write_issue(action, raw, repo.policy)
                typed[raw.number] = replace(raw, body=text.body, labels=text.labels, updated_at=repo.clock())
        repo.store.issues.save(typed.values())
        repo.store.update(issues_read_at=repo.clock())


def _failure(*, passes: int, muted: bool = False) -> Result:
    return Result(int(passes), failures=1, muted=muted, message=TRACE)


def _issue(number: int, test: TestId, label: str, at: datetime) -> RawIssue:
    url, title = f"{_URL}/issues/{number}", f"DISABLED {test}"
    return RawIssue(number, url, title, "Platforms: linux\n", (label,), _AUTHOR, True, False, at, at)
