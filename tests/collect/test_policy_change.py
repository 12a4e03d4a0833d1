"""What is stored does not depend on the policy of the day."""

from datetime import timedelta

import pytest

from flakewarden.model.identity import TestId
from tests.ci import FAIL, PASS, SKIP, SUITE, job, junit, push

NIGHTLY = "nightly (ubuntu-latest)"
REPEATING, REGULAR = 'jobs.rerun_disabled = "nightly"', 'jobs.rerun_disabled = "none"'
TESTS = {"test_slice": PASS * 50, "test_void": PASS * 3 + SKIP, "test_off": SKIP * 2, "test_bad": PASS + FAIL}


def passes(bot):
    """Each test's clean passes in the last job, and whether it was skipped there."""
    with bot.warden() as warden:
        repo, now = warden.stored("acme/widgets"), warden.clock()
        listed = [TestId(SUITE, name) for name in TESTS]
        evidence = repo.store.evidence(repo.policy, listed, since=now - timedelta(days=1), now=now)
    timeline = evidence.timeline
    last = timeline.usable[-1:]
    return {
        test.name: (history.passes(history.clean & last, timeline), bool(history.skipped & last))
        for test, history in evidence.histories.items()
    }


@pytest.mark.both_databases
@pytest.mark.parametrize("stored_under", [REGULAR, REPEATING])
def test_repeats_count_by_todays_policy_whatever_they_were_stored_under(bot, github, repo, stored_under):
    bot.policy(stored_under)
    push(github, repo, job(NIGHTLY, TESTS))
    bot.sync()

    bot.policy(REPEATING)
    assert passes(bot) == {
        "test_slice": (50, False),
        "test_void": (0, True),
        "test_off": (0, True),
        "test_bad": (0, False),
    }
    bot.policy(REGULAR)
    assert passes(bot) == {
        "test_slice": (1, False),
        "test_void": (1, False),
        "test_off": (0, True),
        "test_bad": (0, False),
    }


@pytest.mark.both_databases
def test_repeats_add_up_over_the_reports_of_one_job(bot, tmp_path):
    bot.policy(REGULAR)
    for number, attempts in enumerate((PASS * 5, PASS, PASS * 3)):
        path = tmp_path / f"{number}.xml"
        path.write_text(junit({"test_slice": attempts}))
        bot("ingest", str(path), "--job", NIGHTLY, "--sha", "abc", "--run", "7")
    bot.policy(REPEATING)
    assert passes(bot) == {"test_slice": (9, False)}
