from datetime import timedelta

from flakewarden.sandbox import SandboxJob, webhooks
from tests.ci import FAIL, PASS, flake, job, push, rerun
from tests.collect import logs
from tests.pull_requests.build import check, said, sections
from tests.reruns.build import requests_to_rerun
from tests.service.running import eventually, in_threads

RED = job(test_slice=FAIL)
HEADING = "Re-run by flakewarden"


def test_the_comment_says_that_the_bot_reran_a_run_and_how_that_went(bot, github, repo):
    flake(github, repo, times=1)
    pull = repo.open_pull_request("Tidy")
    run = push(github, repo, RED, pull_request=pull)
    bot.sync()
    assert "are running again" in sections(said(pull))[HEADING]
    assert said(pull).startswith("**No new failure so far**")
    assert "test_slice has flaked before" in said(pull)

    rerun(github, run, job(test_slice=PASS))
    bot.sync()
    assert said(pull).startswith("**No new failure**")
    assert "passed when re-run" in sections(said(pull))[HEADING]


def test_the_check_waits_for_a_rerun_and_is_red_if_that_fails(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("reruns.enabled = true\npull_requests.check = true")
    flake(github, repo, times=1)
    pull = repo.open_pull_request("Tidy")
    run = push(github, repo, RED, pull_request=pull)
    bot.sync()
    assert check(repo, pull.sha).conclusion is None
    rerun(github, run, RED)
    bot.sync()
    assert check(repo, pull.sha).conclusion == "failure"
    assert "did not turn it green" in said(pull)


def test_a_quiet_repositorys_older_job_flakes_count_everywhere(bot, github, repo):
    for _ in range(2):
        rerun(github, push(github, repo, logs.not_installing()), logs.passing())
    bot.sync()
    github.advance(timedelta(days=20))
    rerun_by_bot, left = (repo.open_pull_request("Tidy") for _ in range(2))
    push(github, repo, logs.not_installing(), pull_request=rerun_by_bot)
    push(github, repo, logs.not_installing(), SandboxJob("lint", "failure"), pull_request=left)
    bot.sync()
    assert HEADING in said(rerun_by_bot)
    assert "Failed like a job flake" in said(left)
    assert [flake["flakes"] for flake in bot("flaky", "--json").json["jobs"]] == [2]


def test_the_app_reruns_on_a_webhook_and_counts_it(bot, github, repo, installation):
    with in_threads(bot) as client:
        run = push(github, repo, RED)
        for _ in range(2):
            client.deliver(webhooks.workflow_run(installation, run))
        eventually(lambda: client.metric('reruns_total{outcome="started",repository="acme/widgets"}') == 1)
        client.settle()
    assert len(requests_to_rerun(github)) == 1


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
