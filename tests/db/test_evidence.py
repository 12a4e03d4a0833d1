import random
from datetime import timedelta

import pytest

from flakewarden.db.stored_timeline import TEXTS_PER_TEST
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job, Run, Trigger
from flakewarden.model.results import Report, Result
from flakewarden.rules.evidence import History

TESTS = [TestId("suite", f"test_{number}") for number in range(300)]


def report_of(rng, position):
    """Some jobs run every test and some a part, and the first test fails in all."""
    report = Report(results={TESTS[0]: Result(failures=1, message=f"in job {position}")})
    for test in rng.choice([TESTS[1:], rng.sample(TESTS[1:], 100)]):
        kind = rng.choices(["passed", "skipped", "flaky"], [30, 1, 1])[0]
        if kind == "flaky":
            report.results[test] = Result(passes=1, failures=1, message="late")
        else:
            getattr(report, kind).append(test)
    return report


def history_of(test, reports):
    history = History()
    for position, report in enumerate(reports):
        if test in report.results:
            history.record(position, report.results[test])
        elif test in report.passed:
            history.passed.add(position)
        elif test in report.skipped:
            history.skipped.add(position)
    return history


@pytest.mark.both_databases
def test_each_test_gets_back_what_its_jobs_reported_however_many_are_asked_for(bot):
    rng = random.Random(1)
    reports = [report_of(rng, position) for position in range(TEXTS_PER_TEST + 3)]
    with bot.warden() as warden:
        repo, now = warden.stored("acme/widgets", create=True), warden.clock()
        start = now - timedelta(days=1)
        for position in rng.sample(range(len(reports)), len(reports)):
            at = start + timedelta(minutes=position)
            run = Run(position, "ci.yml", Trigger.PUSH, "main", str(position), at)
            repo.store.runs.add(run, "")
            job = Job(run, 1, "test", at, at)
            repo.store.jobs.add_report(job, reports[position], {"report": ""})
        for asked in (TESTS[:5], TESTS):
            found = repo.store.evidence(repo.policy, asked, since=start, now=now, failing=False).histories
            texts = [found[TESTS[0]].results[position].message for position in range(len(reports))]
            assert texts == ["", "", "", *(f"in job {position}" for position in range(3, len(reports)))]
            assert set(found) == set(asked)
            assert all(found[test] == history_of(test, reports) for test in asked[1:])
