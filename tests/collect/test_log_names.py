"""What becomes of a test that logs named, once its jobs have the plugin, `gate` or reports."""

import subprocess
import sys

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import FAIL, LINUX, PASS, RETRIED, SUITE, flake, job, push, rerun
from tests.collect.logs import EXIT, failing, flake_in_logs, passing, step
from tests.pull_requests.build import FLAKY, check, said, sections

LONGER = "api/tests/test_views.py"
QUICK_RECOVERY = 'recover.min_streak = 4\nrecover.quiet = "1m"'
FLAKY_TEST = """
import os

def test_sound(): pass

def test_total():
    if os.environ["MODE"] == "flake":
        raise TimeoutError("no reply")
    assert os.environ["MODE"] != "bug"
"""


def entry(bot):
    (only,) = bot("export").json["tests"]
    return only


@pytest.mark.parametrize("path", [LONGER, "test_views.py"])
def test_reports_go_on_with_the_history_and_the_issue_of_the_logs(bot, github, repo, path):
    bot.policy(QUICK_RECOVERY)
    flake_in_logs(github, repo, path=path)
    bot.sync()
    flake(github, repo)
    pull = repo.open_pull_request("Speed up slicing")
    push(github, repo, job(test_slice=FAIL, message="assert 1 == 2"), pull_request=pull)
    bot.sync()
    (issue,) = (issue for issue in repo.issues.values() if issue is not pull)
    assert f"#{issue.number}" in said(pull)
    assert bot.why(f"test_slice ({SUITE})")["status"] == "muted"

    for _ in range(4):
        push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert issue.state == "closed"


def test_a_pull_requests_log_is_matched_to_the_test_in_reports(bot, github, repo):
    flake(github, repo)
    bot.policy('disable.action = "skip"')
    pull = repo.open_pull_request("Speed up slicing")
    push(github, repo, failing(path=LONGER), pull_request=pull)
    bot.sync()
    assert list(sections(said(pull))) == [FLAKY]


def test_a_name_that_fits_two_tests_is_neither(bot, github, repo):
    flake_in_logs(github, repo, times=2)
    push(github, repo, job(tests={(f"{package}.{SUITE}", "test_slice"): RETRIED for package in "ab"}))
    bot.sync()
    assert not repo.issues


def test_cut_lines_make_a_guard_that_forgives_nothing_until_it_learns_a_shape(bot, github, repo):
    flake_in_logs(github, repo, traces=False)
    bot.sync()
    assert entry(bot)["guard"] == {"retries": 4, "shapes": [], "uncured": []}

    flake_in_logs(github, repo, times=1)
    bot.sync()
    (shape,) = entry(bot)["guard"]["shapes"]
    assert shape


def test_real_pytest_logs_mute_a_test_for_the_plugin_and_gate(bot, github, repo, monkeypatch):
    package = bot.folder / "api"
    (package / "tests").mkdir(parents=True)
    (package / "pytest.ini").write_text("[pytest]")
    (package / "tests" / "test_cart.py").write_text(FLAKY_TEST)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [sys.executable, "-m", "pytest", "api"]

    def run(mode, *options):
        monkeypatch.setenv("MODE", mode)
        return subprocess.run([*command, *options], capture_output=True, text=True)

    red = SandboxJob(LINUX, "failure", log=step("pytest api", run("flake").stdout + EXIT))
    green = SandboxJob(LINUX, log=step("pytest api", run("pass").stdout))
    for _ in range(3):
        rerun(github, push(github, repo, red), green)
    bot.sync()
    assert (entry(bot)["suite"], entry(bot)["from_log"]) == ("api.tests.test_cart", True)

    (bot.folder / "list.json").write_text(bot("export").out)
    plugin = ["-p", "pytest_flakewarden", "--flakewarden-list=list.json", "--flakewarden-platform=linux"]
    assert [run(mode, *plugin).returncode for mode in ("bug", "flake")] == [1, 0]
    gate = ["gate", "--list", "list.json", "--platform", "linux", "--reports", "junit.xml", "--"]
    bot(*gate, *command, "--junitxml=junit.xml")


def test_a_fix_is_told_that_one_pass_in_a_log_is_no_proof(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("pull_requests.check = true")
    flake_in_logs(github, repo)
    bot.sync()
    pull = repo.open_pull_request("Mend slicing", "Fixes #1")
    run = push(github, repo, passing(), pull_request=pull)
    bot.sync()
    assert check(repo, run.sha).conclusion == "success"
    assert "no proof yet" in str(check(repo, run.sha))


def playwright_log(title, *, fails):
    heading = f"[chromium] \u203a e2e/cart.spec.ts:3:1 \u203a {title}"
    failed = f"  1) {heading}\n\n    Error: no reply\n\n  1 failed\n    {heading}\n{EXIT}"
    output = "Running 1 test using 1 worker\n" + (failed if fails else "  1 passed (1.0s)")
    return SandboxJob(LINUX, "failure" if fails else "success", log=step("npx playwright test", output))


def playwright_report(name, failure=""):
    cases = f'<testcase name="{name}" classname="cart.spec.ts" time="1">{failure}</testcase>'
    suite = f'<testsuite name="cart.spec.ts" hostname="chromium">{cases}</testsuite>'
    return f'<testsuites id="" name="">{suite}</testsuites>'


@pytest.mark.parametrize(
    ("title", "reported"),
    [("pays", "pays"), ("pays @smoke", "pays @smoke"), ("pays @smoke", "[chromium] pays @smoke")],
)
def test_playwrights_report_may_lack_the_project_and_keep_a_tag(bot, github, repo, title, reported):
    bot.policy(QUICK_RECOVERY)
    for _ in range(3):
        run = push(github, repo, playwright_log(title, fails=True))
        rerun(github, run, playwright_log(title, fails=False))
    bot.sync()
    assert entry(bot)["name"] == "[chromium] pays"

    (bot.folder / "list.json").write_text(bot("export").out)
    report = playwright_report(reported, "<failure>Error: no reply</failure>")
    command = [sys.executable, "-c", f"open('junit.xml', 'w').write({report!r}); exit(1)"]
    bot("gate", "--list", "list.json", "--platform", "linux", "--reports", "junit.xml", "--", *command)

    uploads = [SandboxArtifact("junit-{job_id}", {"junit.xml": playwright_report(reported)})]
    push(github, repo, SandboxJob(LINUX, artifacts=uploads))
    bot.sync()
    assert bot.why(f"{reported} (cart.spec.ts)")["flakes"] == 3

    for _ in range(3):
        push(github, repo, SandboxJob(LINUX, artifacts=uploads))
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["closed"]


def jest_log(*, fails):
    failed = "FAIL src/cart.test.js\n  ● cart \u203a pays\n\n    no reply\n"
    counts = "1 failed, 1 total" if fails else "1 passed, 1 total"
    output = f"{failed if fails else 'PASS src/cart.test.js'}\nTest Suites: {counts}\nTests: {counts}"
    return SandboxJob(LINUX, "failure" if fails else "success", log=step("npx jest", output))


def test_jest_junit_may_name_no_file(bot, github, repo):
    bot.policy(QUICK_RECOVERY)
    for _ in range(3):
        rerun(github, push(github, repo, jest_log(fails=True)), jest_log(fails=False))
    bot.sync()
    assert entry(bot)["suite"] == "src/cart.test.js"

    test = ("cart pays", "cart pays")
    flake(github, repo, test=test)
    bot.sync()
    assert [found["flakes"] for found in bot("why", "cart pays", "--json").json["tests"]] == [6]

    for _ in range(4):
        push(github, repo, job(tests={test: PASS}))
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["closed"]
