"""Tests that share a suite and a name, from their reports to the list."""

import json
import os
import subprocess
import sys
from datetime import timedelta

import pytest

from flakewarden.issues import links
from flakewarden.model.identity import TestId
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import FAIL, PASS, RETRIED, SUITE, TITLE, junit, push
from tests.web.site import open_site

API, WORKER = "test api (ubuntu-latest)", "test worker (ubuntu-latest)"
QUICK = "recover.min_streak = 3\nrecover.quiet = '1h'"


def report(outcome, scope=""):
    text = junit({"test_slice": outcome})
    told = f'<properties><property name="flakewarden.scope" value="{scope}"/></properties>' if scope else ""
    return text.replace('name="suite">', f'name="pytest">{told}')


def job_with(name, files):
    return SandboxJob(name, "success", artifacts=[SandboxArtifact("junit-{job_id}", files)])


def job(name, outcome, scope=""):
    return job_with(name, {"junit.xml": report(outcome, scope)})


@pytest.fixture
def runs(github, repo):
    def runs(times, *jobs, **options):
        for _ in range(times):
            push(github, repo, *(job(*spec) for spec in jobs), **options)

    return runs


def listed(bot):
    return [(test["issue"], test.get("scope")) for test in bot("export").json["tests"]]


def test_only_the_namesake_that_flakes_is_disabled(bot, repo, runs):
    runs(3, (API, RETRIED, "api"), (WORKER, PASS, "."))
    bot.sync()
    assert listed(bot) == [(1, "api")]
    assert repo.issues[1].title == f"{TITLE} in scope api"
    assert bot.why(f"test_slice ({SUITE}) in scope .")["status"] == "healthy"
    assert bot.why(f"test_slice ({SUITE}) in scope api")["scope"] == "api"

    bot.lose_database()
    bot.sync()
    bot("enable", f"test_slice ({SUITE}) in scope .", status=None)
    assert listed(bot) == [(1, "api")]
    bot("enable", f"test_slice ({SUITE}) in scope api")
    assert listed(bot) == []


def test_a_namesake_goes_to_the_owner_of_its_own_package(bot, repo, runs):
    repo.put_file("CODEOWNERS", "/tests/ @root\n/api/ @api")
    for folder in ("", "api/"):
        repo.put_file(f"{folder}tests/test_views.py", "")
    runs(3, (API, RETRIED, "api"), (WORKER, PASS, "."))
    bot.sync()
    assert [label for label in repo.issues[1].labels if label.startswith("owner")] == ["owner: api"]


def test_the_dashboard_gives_each_namesake_its_own_page(github, repo, runs, tmp_path):
    def page(scope):
        return site.get(links.test_page(site.url, repo.full_name, TestId(SUITE, "test_slice", scope))).text

    with open_site(github, f"sqlite:///{tmp_path}/site.db") as site:
        runs(3, (API, RETRIED, "api"))
        site.sync(repo)
        runs(1, (WORKER, PASS, "worker"))
        site.sync(repo)
        assert "Muted on linux" in page("api")
        assert "Muted on linux" not in page("worker")
        assert "scope=worker" in site.get(site.repository(), params={"q": "test_slice"}).text


def test_a_namesake_that_comes_later_is_not_under_the_first_ones_issue(bot, repo, runs):
    runs(3, (API, RETRIED, "api"))
    bot.sync()
    runs(3, (API, PASS, "api"), (WORKER, RETRIED, "worker"))
    bot.sync()
    assert listed(bot) == [(1, "api"), (2, "worker")]
    assert [repo.issues[number].title for number in (1, 2)] == [TITLE, f"{TITLE} in scope worker"]


@pytest.mark.parametrize("others", [[], [(WORKER, PASS, "worker")]], ids=["alone", "with a namesake"])
def test_reports_that_gain_or_lose_a_scope_split_no_history(bot, runs, others):
    runs(2, (API, RETRIED), *others)
    runs(1, (API, RETRIED, "api"), *others)
    bot.sync()
    assert listed(bot) == [(1, "api")]
    runs(3, (API, RETRIED), *others)
    bot.sync()
    assert listed(bot) == [(1, "api")]


def test_an_issue_with_no_scope_keeps_its_test_and_its_progress(bot, github, runs):
    bot.policy(QUICK)
    runs(3, (API, RETRIED))
    bot.sync()
    runs(2, (API, PASS))
    github.advance(timedelta(hours=2))
    bot.sync()
    assert listed(bot) == [(1, None)]
    runs(1, (API, PASS, "api"), (WORKER, PASS, "worker"))
    bot.sync()
    assert listed(bot) == []


@pytest.mark.parametrize("scopes", [("", ""), ("api", "worker")])
def test_a_namesakes_pass_in_the_same_job_is_no_retry(bot, github, repo, scopes):
    files = {"api/junit.xml": report(FAIL, scopes[0]), "worker/junit.xml": report(PASS, scopes[1])}
    for _ in range(4):
        push(github, repo, job_with(API, files))
    bot.sync()
    assert listed(bot) == []
    assert not any(test["flakes"] for test in bot("why", "test_slice", "--json").json["tests"])


def test_recovery_waits_for_every_job_in_which_the_test_flaked(bot, github, runs):
    bot.policy(QUICK)
    pypy = "test pypy (ubuntu-latest)"
    runs(3, (API, RETRIED), (pypy, RETRIED), (WORKER, PASS))
    bot.sync()
    github.advance(timedelta(hours=2))
    for name, stays in ((WORKER, True), (API, True), (pypy, False)):
        runs(4, (name, PASS))
        bot.sync()
        assert bool(listed(bot)) is stays


def test_a_job_that_is_gone_yields_to_the_others(bot, github, runs):
    bot.policy(QUICK + "\ndisable.window = '2d'")
    runs(3, (API, RETRIED))
    bot.sync()
    github.advance(timedelta(days=3))
    runs(3, (WORKER, PASS))
    bot.sync()
    assert listed(bot) == []


def test_a_test_that_trunk_never_runs_recovers_on_branches(bot, github, runs):
    bot.policy(QUICK)
    bot("disable", f"test_slice ({SUITE})", "--mute")
    github.advance(timedelta(hours=2))
    runs(3, (API, PASS), branch="feature")
    bot.sync()
    assert listed(bot) == []


def test_a_title_that_flakes_in_two_playwright_projects_is_two_flaky_tests(bot, github, repo):
    case = '<testcase name="pays" classname="cart.spec.ts"><flakyFailure message="late"/></testcase>'
    suites = (f'<testsuite name="cart.spec.ts" hostname="{name}">{case}</testsuite>' for name in ("a", "b"))
    files = {"junit.xml": f'<testsuites id="" name="">{"".join(suites)}</testsuites>'}
    for _ in range(3):
        push(github, repo, job_with(API, files))
    bot.sync()
    assert sorted(scope for _, scope in listed(bot)) == ["a", "b"]


def test_bazels_targets_tell_namesakes_apart(bot):
    for target, outcome in (("api", FAIL), ("worker", PASS)):
        (bot.folder / f"{target}.xml").write_text(junit({"t": outcome}).replace('"suite"', f'"//{target}:t"'))
    tests = bot("inspect", "api.xml", "worker.xml", "--json").json["tests"]
    assert {test["scope"]: test["outcome"] for test in tests} == {"//api:t": "failed", "//worker:t": "passed"}


def test_real_pytest_forgives_a_flake_in_one_package_and_not_its_namesake(bot, github, repo):
    root = bot.folder / "clone"
    (root / ".git").mkdir(parents=True)
    for package in ("api", "worker"):
        (root / package / "tests").mkdir(parents=True)
        (root / package / "tests/test_health.py").write_text(
            "import os\ndef test_ping():\n    assert not os.environ['DOWN']\n"
        )

    def run_pytest(package, down, *options):
        command = [sys.executable, "-m", "pytest", "--junitxml=junit.xml", *options]
        ran = subprocess.run(
            command, cwd=root / package, env=os.environ | {"DOWN": down}, capture_output=True, check=False
        )
        return ran.returncode, (root / package / "junit.xml").read_text()

    (root / "list.json").write_text(json.dumps(bot("export").json))
    with_list = f"--flakewarden-list={root / 'list.json'}"
    red, green = (run_pytest("api", down, with_list)[1] for down in ("yes", ""))
    bot.policy("disable.min_flakes = 1")
    run = push(github, repo, job_with(API, {"junit.xml": red}))
    run.rerun([job_with(API, {"junit.xml": green})])
    github.advance(timedelta(minutes=30))
    bot.sync()
    assert listed(bot) == [(1, "api")]

    # With no guard, only the scope can keep the entry from forgiving the namesake.
    document = bot("export").json
    del document["tests"][0]["guard"]
    (root / "list.json").write_text(json.dumps(document))
    assert [run_pytest(package, "yes", with_list)[0] for package in ("api", "worker")] == [0, 1]
