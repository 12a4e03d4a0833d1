"""A log may spell a suite with more or fewer leading folders than a report does."""

from datetime import timedelta

import pytest

from tests.ci import FAIL, PASS, SUITE, TITLE, WINDOWS, job, push
from tests.collect import logs
from tests.reruns.build import was_rerun

DEEPER = "api/tests/test_views.py"


@pytest.fixture
def from_log(bot, github, repo):
    """An issue for `api.tests…`, of a test that a report then calls `tests…`."""
    logs.flake_in_logs(github, repo, path=DEEPER)
    bot.sync()
    push(github, repo, job(WINDOWS, test_slice=PASS))
    bot.sync()
    (issue,) = repo.issues.values()
    assert f"(api.{SUITE})" in issue.title
    return issue


def test_disable_and_enable_find_its_issue_under_either_name(bot, repo, from_log):
    for typed in (f"test_slice ({SUITE})", f"test_slice (api.{SUITE})", "test_slice"):
        bot("disable", typed)
        assert (len(repo.issues), bot.disabled()["test_slice"][0]) == (1, "skip")
        bot("enable", typed)
        assert from_log.state == "closed"


def test_a_reports_failure_meets_the_guard_of_its_issue_from_a_log(bot, github, repo, from_log):
    bot.policy("reruns.enabled = true")
    push(github, repo, job(test_slice=FAIL), pull_request=repo.open_pull_request("Change"))
    (refused,) = bot.sync()["not_rerun"]
    assert "never flaked" in refused["reason"]


def test_a_logs_failure_is_rerun_for_an_issue_from_a_report(bot, github, repo):
    bot.policy("reruns.enabled = true")
    repo.open_issue(TITLE)
    push(github, repo, job(WINDOWS, test_slice=PASS))
    run = push(github, repo, logs.failing(path=DEEPER), pull_request=repo.open_pull_request("Change"))
    bot.sync()
    assert was_rerun(run)
    bot("enable", f"test_slice (api.{SUITE})")
    assert bot.disabled() == {}


@pytest.mark.parametrize(
    ("publishing", "red", "level"),
    [
        (True, logs.failing(), "ok"),
        (False, job(test_slice=FAIL), "ok"),
        (True, job(test_slice=FAIL), "problem"),
    ],
    ids=["logs", "reports and no list", "reports and a list"],
)
def test_doctor_asks_no_plugin_of_a_team_that_relies_on_reruns(bot, github, repo, publishing, red, level):
    bot.policy("reruns.enabled = true\n" + 'publish.branch = "data"' * publishing)
    repo.open_issue(TITLE, labels=["muted"])
    bot.sync()
    github.advance(timedelta(hours=1))
    push(github, repo, red, job(WINDOWS))
    findings = bot("doctor", "--json", status=None).json["findings"]
    assert [finding["level"] for finding in findings if finding["check"] == "disabled"] == [level]
