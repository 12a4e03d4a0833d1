"""A failed step and the shape of its error, in a job that passed when re-run."""

from dataclasses import replace
from datetime import timedelta

from flakewarden.sandbox import SandboxStep
from tests.ci import LINUX, WINDOWS, push, rerun
from tests.pull_requests.build import check, said, sections
from tests.scan.build import INSTALL, RESET, TEN_MINUTES, failing, not_installing, recover

DISK_FULL = "fatal: write error: No space left on device"


def job_flakes(bot):
    bot("sync")
    return [(it["step"], it["error"], it["flakes"]) for it in bot("flaky", "--json").json["jobs"]]


def test_they_are_grouped_by_error_across_jobs_and_open_no_issue(bot, github, repo):
    recover(github, repo, not_installing(DISK_FULL))
    for package, name in (("left-pad", LINUX), ("is-odd", WINDOWS), ("chalk", WINDOWS)):
        recover(github, repo, not_installing(RESET.format(package), name))
    assert job_flakes(bot) == [(INSTALL, RESET.format("chalk"), 3), (INSTALL, DISK_FULL, 1)]
    assert f"{WINDOWS} and 1 more  {INSTALL}  3" in bot("flaky").out
    assert not repo.issues


def test_only_our_own_jobs_re_run_to_a_pass_prove_one(bot, github, repo):
    recover(github, repo, not_installing(), fork=True, event="pull_request", branch="patch")
    recover(github, repo, failing())
    push(github, repo, not_installing())
    rerun(github, push(github, repo, not_installing()), not_installing())
    assert job_flakes(bot) == []


def test_a_job_that_only_sums_up_the_others_is_no_flake(bot, github, repo):
    all_green = replace(
        not_installing("Error: a needed job failed", "all green"),
        steps=[SandboxStep("Decide", "failure")],
        after=TEN_MINUTES,
        duration=timedelta(seconds=5),
    )
    recover(github, repo, not_installing(), all_green)
    assert job_flakes(bot) == [(INSTALL, RESET, 1)]
    found = bot("scan", "acme/widgets", "--json").json
    assert (found["red_jobs"], found["lost"], found["warnings"]) == (1, {"jobs": 1, "minutes": 10}, [])


def test_a_pull_request_is_told_of_one_and_its_check_stays_red(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("pull_requests.check = true")
    recover(github, repo, not_installing())
    alike, other = repo.open_pull_request("Alike", fork=True), repo.open_pull_request("Other")
    push(github, repo, not_installing(RESET.format("chalk")), pull_request=alike)
    push(github, repo, not_installing("npm error Missing: chalk from lock file"), pull_request=other)
    github.advance(TEN_MINUTES)
    bot("sync")
    assert said(alike).startswith("**No new failure, but 1 job to re-run**")
    assert f"`{INSTALL}`" in sections(said(alike))["Failed like a job flake"]
    assert list(sections(said(other))) == ["New here"]
    assert check(repo, alike.sha).conclusion == "failure"
