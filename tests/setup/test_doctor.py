"""`doctor`."""

from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from tests.ci import (
    FAIL,
    LINUX,
    PASS,
    RERUN_LINUX,
    RETRIED,
    SKIP,
    TITLE,
    WINDOWS,
    flake,
    job,
    junit,
    push,
    rerun,
)

OWN_POLICY = ".github/flakewarden.toml"
COLLECTION_ERROR = (
    '<testsuite><testcase classname="" name="test_io">'
    '<error message="collection failure"/></testcase></testsuite>'
)


def troubles(bot, *arguments):
    """{check: "level: text cure"}, for all that is not ok."""
    ran = bot("doctor", "--json", *arguments, status=None)
    found = [it for it in ran.json["findings"] if it["level"] != "ok"]
    assert ran.status == any(it["level"] == "problem" for it in found)
    return {it["check"]: "{level}: {text} {cure}".format(**it) for it in found}


def with_plugin(name, platforms):
    properties = f'<properties><property name="flakewarden.platforms" value="{platforms}"/></properties>'
    report = junit({"test_slice": RETRIED}).replace("<testcase", f"{properties}<testcase", 1)
    return SandboxJob(name, artifacts=[SandboxArtifact("junit-{job_id}", {"junit.xml": report})])


@pytest.fixture
def sound(github, repo):
    flake(github, repo, times=1)


def test_a_sound_set_up_passes_and_nothing_is_written_or_marked_as_read(bot, github, sound):
    assert bot("doctor").out.endswith("0 problems, 0 warnings.\n")
    assert not github.writes
    assert bot.sync()["read"]["reports"] == 1


def test_it_leaves_no_file_in_a_checkout(bot, sound):
    (bot.folder / "flakewarden.db").unlink()
    bot.set(FLAKEWARDEN_DATABASE_URL=None)
    before = set(bot.folder.iterdir())
    assert troubles(bot) == {}
    assert set(bot.folder.iterdir()) == before


@pytest.mark.parametrize(
    ("variables", "check", "words"),
    [
        ({"GITHUB_TOKEN": None}, "token", "Set GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "wrong"}, "token", "wrong or has expired"),
        ({"GITHUB_REPOSITORY": "acme/other"}, "token", "no repository acme/other"),
        ({"GITHUB_REPOSITORY": None}, "token", "Pass --repo"),
        ({"FLAKEWARDEN_APP_ID": "1", "FLAKEWARDEN_PRIVATE_KEY": "x"}, "token", "not an App's private key"),
        ({"FLAKEWARDEN_DATABASE_URL": "sqlite:///missing/a.db"}, "database", "its folder exists"),
        ({"FLAKEWARDEN_CONFIG": "missing.toml"}, "settings", "Check FLAKEWARDEN_CONFIG"),
    ],
)
def test_a_wrong_setting_is_one_problem_with_its_cure(bot, variables, check, words):
    bot.set(**variables)
    ((found, text),) = troubles(bot).items()
    assert (found, words in text) == (check, True), text


def test_a_wrong_policy_is_found_before_it_is_pushed_and_after(bot, repo, sound, monkeypatch):
    for folder in (".git", ".github", "src"):
        (bot.folder / folder).mkdir()
    monkeypatch.chdir("src")
    (bot.folder / OWN_POLICY).write_text("disable.min_flake = 2")
    assert "Did you mean min_flakes?" in troubles(bot)["policy"]
    (bot.folder / OWN_POLICY).unlink()
    repo.put_file(OWN_POLICY, "disable.min_flake = 2")
    assert "no issue changes" in troubles(bot)["policy"]
    bot.lose_database()
    assert "Did you mean min_flakes?" in troubles(bot)["policy"]


def test_a_schedule_that_would_stop_the_daemon_is_found(bot):
    bot.policy('schedule = "often"')
    assert "Write a crontab line" in troubles(bot)["settings"]


def test_an_app_is_told_which_permissions_the_policy_needs(bot, github, repo, sound):
    app = github.add_app()
    app.install(repo, permissions={"actions": "read", "contents": "read", "issues": "read"})
    bot.set(GITHUB_TOKEN=None, FLAKEWARDEN_APP_ID=app.id, FLAKEWARDEN_PRIVATE_KEY=app.private_key)
    bot.policy('publish.branch = "data"\npull_requests = {comment = false, check = true}')
    found = troubles(bot)
    assert "lacks contents: write, issues: write, pull_requests: read, checks: write." in found["permissions"]
    assert "no disabled.json on data yet" in found["list"]
    assert all(it.path.endswith("/access_tokens") for it in github.writes)


@pytest.mark.parametrize("named_in", ["CODEOWNERS", "cc"])
def test_credentials_that_cannot_mention_a_team_are_told_so(bot, github, repo, installation, named_in):
    assert "permissions" not in troubles(bot)
    if named_in == "cc":
        bot.policy('issues.cc = { rocm = ["@acme/gpu"] }')
    else:
        repo.put_file("CODEOWNERS", "* @maintainer\n/gpu/ @acme/gpu\n")
    assert "lacks members: read, so issues notify no team, such as @acme/gpu" in troubles(bot)["permissions"]

    installation.permissions = {**installation.permissions, "members": "read"}
    assert "permissions" not in troubles(bot)

    bot.set(FLAKEWARDEN_APP_ID=None, FLAKEWARDEN_PRIVATE_KEY=None, GITHUB_TOKEN=github.actions_token(repo))
    assert "GITHUB_TOKEN cannot mention teams" in troubles(bot)["permissions"]


def test_an_app_that_may_only_read_runs_is_told_so_once_reruns_are_on(bot, github, repo, sound):
    app = github.add_app()
    app.install(repo, permissions={**app.permissions, "actions": "read"})
    bot.set(GITHUB_TOKEN=None, FLAKEWARDEN_APP_ID=app.id, FLAKEWARDEN_PRIVATE_KEY=app.private_key)
    assert "permissions" not in troubles(bot)
    bot.policy("reruns.enabled = true")
    assert "lacks actions: write." in troubles(bot)["permissions"]


def test_a_token_that_cannot_read_runs_is_told_so(bot, github, repo):
    permissions = {"contents": "read", "issues": "write", "pull_requests": "write"}
    bot.set(GITHUB_TOKEN=github.actions_token(repo, permissions=permissions))
    assert "The token lacks actions: read." in troubles(bot)["permissions"]


def test_a_person_needs_write_access_and_cannot_create_check_runs(bot, github, sound):
    bot.policy("pull_requests.check = true")
    assert "cannot create check runs" in troubles(bot)["permissions"]
    bot.set(GITHUB_TOKEN=github.personal_token("visitor"))
    assert "visitor has no write access" in troubles(bot)["permissions"]


@pytest.mark.parametrize(("scopes", "enough"), [("gist, repo", True), ("repo:status", False), ("", False)])
def test_a_classic_token_needs_the_scope_repo(bot, github, sound, scopes, enough):
    def classic(request, proceed):
        response = proceed(request)
        return replace(response, headers=response.headers | {"x-oauth-scopes": scopes})

    github.fail(classic, path="/widgets$", times=None)
    assert ("permissions" not in troubles(bot)) == enough


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [("has_issues", False, "Issues are off"), ("archived", True, "is archived")],
)
def test_the_repository_must_take_issues(bot, repo, sound, setting, value, words):
    setattr(repo, setting, value)
    assert words in troubles(bot)["permissions"]


def test_issues_that_disable_nothing_are_named(bot, repo, sound):
    repo.open_issue(TITLE, author="visitor")
    assert "no write access, such as visitor" in troubles(bot)["issues"]
    repo.open_issue(TITLE, "Platforms: linxu")
    assert "Did you mean linux?" in troubles(bot)["issues"]


def test_with_no_reports_it_says_what_to_upload_or_name(bot, github, repo):
    assert "No run has finished" in troubles(bot)["reports"]
    push(github, repo, job(artifact="output"))
    assert 'if "output" may hold reports, name that in jobs.artifacts' in troubles(bot)["reports"]


def test_reports_from_branches_alone_disable_nothing(bot, github, repo):
    flake(github, repo, times=1, branch="topic")
    assert "No recent report is from trunk" in troubles(bot)["reports"]


def test_a_rerun_disabled_job_does_not_stand_in_for_the_test_job(bot, github, repo):
    push(github, repo, job(RERUN_LINUX), workflow="Nightly", event="schedule")
    assert "No regular job gave a test report" in troubles(bot)["reports"]
    flake(github, repo, times=1, branch="topic")
    assert "No recent report is from trunk" in troubles(bot)["reports"]


@pytest.mark.parametrize("reports", [[], [SandboxArtifact("junit", {"junit.xml": COLLECTION_ERROR})]])
def test_a_rerun_disabled_job_with_no_green_test_is_named_until_it_has_one(bot, github, repo, sound, reports):
    push(github, repo, SandboxJob(RERUN_LINUX, "failure", artifacts=reports), workflow="Nightly")
    assert f'cannot recover through "{RERUN_LINUX}"' in troubles(bot)["reruns"]
    push(github, repo, job(RERUN_LINUX, test_slice=FAIL), workflow="Nightly")
    assert troubles(bot) == {}


def test_a_failed_sync_is_named_until_another_succeeds(bot, github, repo, sound):
    def run(conclusion, event):
        push(github, repo, SandboxJob("sync", conclusion), workflow="flakewarden", event=event)

    run("failure", "schedule")
    run("success", "workflow_run")  # only wakes it
    assert "flakewarden.yml failed" in troubles(bot)["workflow"]
    run("success", "workflow_dispatch")
    run("cancelled", "workflow_dispatch")  # waited behind another
    assert troubles(bot) == {}


def test_busy_workflows_with_no_tests_do_not_hide_the_one_that_has_them(bot, github, repo):
    flake(github, repo, times=1)
    for workflow in ("flakewarden", "Lint") * 3:
        push(github, repo, SandboxJob("other"), workflow=workflow, event="schedule")
    assert troubles(bot, "--runs", 2) == {}


def test_reports_that_come_only_on_success_are_a_problem_until_one_comes_on_failure(bot, github, repo, sound):
    push(github, repo, SandboxJob(LINUX, "failure"), SandboxJob("lint", "failure"))
    assert troubles(bot)["uploads"].startswith(f'warning: Reports from "{LINUX}" came only on success')
    push(github, repo, SandboxJob(LINUX, "failure"))
    assert troubles(bot)["uploads"].startswith("problem")
    push(github, repo, job(test_slice=FAIL))
    assert troubles(bot) == {}


def test_a_report_that_a_rerun_erased_is_not_taken_for_a_missing_upload(bot, github, repo, sound):
    rerun(github, push(github, repo, job(test_slice=FAIL)), job(test_slice=PASS), all_jobs=True)
    assert troubles(bot) == {}


def test_an_artifact_with_no_job_is_named_although_a_sync_has_dealt_with_it(bot, github, repo, sound):
    push(github, repo, job(artifact="junit"), SandboxJob(WINDOWS))
    bot.sync()
    assert "nothing shows which job wrote it. Put ${{ job.check_run_id }}" in troubles(bot)["artifacts"]


@pytest.mark.parametrize(
    ("ran", "words"),
    [
        (replace(job("unit"), labels=["self-hosted"]), 'warning: No platform matches "unit"'),
        (with_plugin("test", "cuda,linux"), 'name the platform "cuda", for which the policy has no rule'),
        (with_plugin("test (rocm)", "linux"), "Set FLAKEWARDEN_PLATFORM to rocm"),
    ],
)
def test_a_platform_that_the_policy_or_the_plugin_does_not_know_is_named(bot, github, repo, ran, words):
    bot.policy('[[platforms]]\nname = "rocm"')
    push(github, repo, ran)
    assert words in troubles(bot)["platforms"]
    push(github, repo, with_plugin(ran.name, "linux,rocm"))
    assert troubles(bot) == {}


def test_one_retry_in_the_stored_history_shows_that_retries_are_visible(bot, github, repo):
    push(github, repo, job())
    assert "No report shows one" in troubles(bot)["retries"]
    flake(github, repo, times=1)
    bot.sync()
    push(github, repo, job())
    assert troubles(bot, "--runs", 1) == {}


@pytest.mark.parametrize(
    ("label", "later", "expected"),
    [
        ("skipped", [job(test_slice=PASS)], "warning: Although listed as skipped"),
        ("skipped", [job(test_slice=FAIL), job(test_slice=SKIP)], ""),
        ("skipped", [job(WINDOWS, test_slice=FAIL)], ""),
        ("skipped", [], ""),
        ("muted", [job(test_slice=FAIL), job(test_slice=PASS)], "problem: Although disabled"),
        ("muted", [replace(job(test_slice=FAIL), conclusion="success")], ""),
        ("muted", [job(test_slice=FAIL, test_other=FAIL)], "warning: Although listed as muted"),
        ("muted", [job(test_slice=PASS)], "warning: Although listed as muted"),
        ("muted", [with_plugin(LINUX, "linux")], ""),
    ],
)
def test_a_disabled_test_that_still_runs_or_fails_its_job_is_named(
    bot, github, repo, sound, label, later, expected
):
    repo.open_issue(TITLE, "Platforms: linux", labels=[label])
    github.advance(timedelta(hours=1))
    for ran in later:
        push(github, repo, ran)
    push(github, repo, job(test_slice=FAIL), branch="fix")
    found = troubles(bot).get("disabled", "")
    assert found.startswith(expected)
    assert ("pass_env" in found and "-p pytest_flakewarden" in found) == bool(expected)


@pytest.mark.parametrize("token", [True, False])
def test_reports_that_were_handed_over_are_checked_too(bot, token):
    (bot.folder / "junit.xml").write_text(junit({"test_slice": RETRIED}))
    bot("ingest", "junit.xml", "--job", "unit", "--sha", "abc")
    if not token:
        bot.set(GITHUB_TOKEN=None)
    found = troubles(bot)
    assert "No platform matches" in found["platforms"]
    assert "reports" not in found


def test_an_outage_is_a_finding_and_keeps_those_before_it(bot, github, sound):
    github.fail(faults.primary_rate_limit(), path="/jobs$")
    out = bot("doctor", status=1).out
    assert "ok       token" in out
    assert "problem  reports: GitHub's rate limit is used up" in out


def test_it_gives_up_when_github_keeps_failing_and_does_not_blame_the_jobs(bot, github, repo):
    flake(github, repo, times=4)
    github.fail(faults.server_error(), path="/jobs$", times=None)
    assert troubles(bot)["reports"].startswith("problem: GitHub keeps failing")
