from datetime import timedelta

from tests.ci import FAIL, PASS, flake, job, push, rerun
from tests.pull_requests.build import said, sections

RED = job(test_slice=FAIL)
HEADING = "Re-run by flakewarden"


def test_the_comment_says_that_the_bot_reran_a_run_and_how_that_went(bot, github, repo):
    flake(github, repo, times=1)
    pull = repo.open_pull_request("Tidy")
    run = push(github, repo, RED, pull_request=pull)
    bot.sync()
    assert "are running again" in sections(said(pull))[HEADING]
    assert "test_slice has flaked before" in said(pull)

    rerun(github, run, job(test_slice=PASS))
    bot.sync()
    assert said(pull).startswith("**No new failure**")
    assert "passed when re-run" in sections(said(pull))[HEADING]


def test_the_comment_takes_no_credit_for_a_persons_rerun(bot, github, repo):
    pull = repo.open_pull_request("Tidy")
    rerun(github, push(github, repo, RED, pull_request=pull), RED)
    bot.sync()
    assert HEADING not in said(pull)


def test_a_scan_says_what_would_have_been_rerun_as_each_run_ended(bot, github, repo):
    bot.policy("")
    proved = push(github, repo, RED)
    rerun(github, proved, job(test_slice=PASS))
    proposed = push(github, repo, RED, pull_request=repo.open_pull_request("Tidy"))
    push(github, repo, RED, branch="v1.0")
    repo.add_run([RED], duration=timedelta(minutes=2))  # the next push overtakes it
    push(github, repo, job(test_slice=PASS))
    github.advance(timedelta(days=3))

    found = bot("scan", "acme/widgets", "--json").json["reruns"]
    assert [run["run_id"] for run in found] == [proved.id, proposed.id]
    assert "would have re-run 2 failed runs" in bot("scan", "acme/widgets").out
    assert not github.writes
