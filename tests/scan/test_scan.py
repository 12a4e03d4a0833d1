import os
import re
import sqlite3
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.errors import ConfigError
from flakewarden.sandbox import LostLog, faults
from flakewarden.scan.access import repository_in
from flakewarden.settings import Settings
from flakewarden.views import scan as view
from tests.ci import LINUX, push, rerun
from tests.scan.build import INSTALL, RESET, failing, green, not_installing, recover

FORK = {"fork": True, "event": "pull_request", "branch": "patch"}


def scan(bot, *options, **how):
    return bot("scan", "acme/widgets", "--json", *options, **how).json


def words(ran):
    return " ".join(ran.out.split())


def add_green(github, repo, count):
    for _ in range(count):
        repo.add_run([green()])
        github.advance(timedelta(minutes=5))


def opened(github):
    return [request.path for request in github.requests if request.path.endswith(("/jobs", "/logs"))]


def test_it_says_what_flakes_what_that_costs_and_what_to_do(bot, github, repo):
    runs = [recover(github, repo, job) for job in (failing(), failing(), not_installing())]
    ran = bot("scan", "acme/widgets")
    assert "Flakes caused 3 of 3 red jobs, and cost 30 CI minutes." in ran.out
    assert f"2x test_total (tests.test_cart) TimeoutError: no reply {runs[1].jobs[0].html_url}" in words(ran)
    assert f'1x "{INSTALL}" in {LINUX} {RESET} {runs[2].jobs[0].html_url}' in words(ran)
    assert "Next: run `flakewarden init`" in ran.out

    found = scan(bot)
    assert found["tests"] == bot("flaky", "--json").json["tests"]
    assert {"job": LINUX, "step": INSTALL, "error": RESET, "flakes": 1}.items() <= found["jobs"][0].items()
    assert (found["lost"], found["complete"]) == ({"jobs": 3, "minutes": 30}, True)
    assert not github.writes


def test_a_thousand_runs_take_at_most_200_requests_and_a_second_scan_reads_only_what_is_new(
    bot, github, repo
):
    old = push(github, repo, not_installing(), branch="topic")
    for _ in range(25):
        add_green(github, repo, 39)
        recover(github, repo, failing())
    found = scan(bot)
    assert (found["runs"], found["lost"]["jobs"], found["complete"]) == (1001, 25, True)
    assert len(github.requests) <= 200

    github.requests.clear()
    rerun(github, old, green())
    assert scan(bot)["lost"]["jobs"] == 26
    assert opened(github) == [f"/repos/acme/widgets/actions/runs/{old.id}/jobs"]
    assert len(github.requests) <= 12


def test_at_the_rate_limit_it_has_read_the_re_runs_first_and_later_goes_on(bot, github, repo):
    recover(github, repo, failing())
    for number in range(20):
        push(github, repo, failing(f"test_{number}"), branch=f"topic-{number}")
    github.rate_limit = 30
    ran = bot("scan", "acme/widgets")
    assert re.search(r"incomplete\. GitHub's rate limit.* Still unread: \d+ runs.* 1x test_total", words(ran))

    github.fail(faults.primary_rate_limit())
    stale = scan(bot)
    assert (stale["complete"], len(stale["tests"])) == (False, 1)
    github.rate_limit = 5000
    assert scan(bot)["complete"]


def test_ctrl_c_reports_what_it_has(bot, github, repo, monkeypatch):
    recover(github, repo, failing())
    push(github, repo, failing("test_other"), branch="topic")

    def interrupt(done, total, label):
        if "failed runs" in label and done:
            raise KeyboardInterrupt

    monkeypatch.setattr("flakewarden.cli.scan.progress_bar", lambda _: nullcontext(interrupt))
    found = scan(bot, status=130)
    assert (len(found["tests"]), found["unread_runs"]) == (1, 1)
    assert "It was interrupted." in found["warnings"][0]


def test_forks_show_a_cost_but_prove_nothing_and_are_not_quoted(bot, github, repo):
    recover(github, repo, failing())
    for job in (failing(), failing("test_forged"), not_installing("error: forged")):
        recover(github, repo, job, **FORK)
    never_re_run = push(github, repo, failing(), **FORK)
    found = scan(bot)
    assert found["forks"] == {"runs": 4, "jobs": 3, "minutes": 30, "known": 1}
    assert (found["lost"]["jobs"], found["tests"][0]["flakes"]) == (1, 1)
    assert "forged" not in str(found)
    assert not any(str(never_re_run.id) in path for path in opened(github))


def test_a_failure_between_two_green_commits_is_only_suspected_and_has_no_cost(bot, github, repo):
    for job in (green(), failing(), green()):
        push(github, repo, job)
    github.advance(timedelta(hours=1))
    said = words(bot("scan", "acme/widgets"))
    assert "No flake was proved." in said
    assert "Suspected, not proved (1): test_total" in said


def test_an_empty_result_is_explained(bot, github, repo):
    assert "GitHub Actions ran nothing here" in words(bot("scan", "acme/widgets"))
    push(github, repo, failing(), **FORK)
    assert "No run was on the repository's own branches" in words(bot("scan", "acme/widgets"))
    push(github, repo, green())
    assert "No run failed" in words(bot("scan", "acme/widgets"))
    push(github, repo, failing())
    assert "1 run failed and none was re-run" in words(bot("scan", "acme/widgets"))


def test_it_says_what_it_could_not_read_every_time(bot, github, repo):
    recover(github, repo, replace(failing(), log=LostLog.EXPIRED))
    for _ in range(2):
        ran = bot("scan", "acme/widgets")
        assert "Not counted: 1 red job that passed on a re-run" in words(ran)
        assert "It has expired" in ran.out


def test_days_bounds_what_is_read_and_can_be_raised_later(bot, github, repo):
    for days in (70, 5, 1):
        recover(github, repo, failing())
        github.advance(timedelta(days=days))
    assert (scan(bot, "--days", 2)["lost"]["jobs"], len(opened(github))) == (1, 3)
    for days, flakes in ((14, 2), (90, 3), (14, 2), (2, 1)):
        found = scan(bot, "--days", days)
        assert (found["lost"]["jobs"], found["tests"][0]["flakes"]) == (flakes, flakes)


def test_it_needs_only_gh_and_leaves_nothing_in_the_working_folder(
    bot, github, repo, tmp_path_factory, monkeypatch
):
    tools, cache, here = map(tmp_path_factory.mktemp, ("tools", "cache", "here"))
    monkeypatch.chdir(here)
    bot.set(GITHUB_TOKEN=None, FLAKEWARDEN_DATABASE_URL=None, XDG_CACHE_HOME=cache, PATH=tools)
    assert "gh auth login" in bot("scan", "acme/widgets", status=2).err

    host = github.url.removeprefix("http://")
    (tools / "gh").write_text(f'#!/bin/sh\n[ "$* $GH_HOST" = "auth token {host}" ] && echo {github.token}\n')
    (tools / "gh").chmod(0o755)
    repo.put_file(".github/flakewarden.toml", "this is no policy")
    recover(github, repo, failing())
    assert "test_total" in bot("scan", repo.html_url).out
    assert not list(here.iterdir())
    assert list(cache.glob("flakewarden/*.db"))


@pytest.mark.parametrize(
    "pasted",
    [
        " acme/my.js/ ",
        "github.com/acme/my.js",
        "https://www.github.com/acme/my.js/actions/runs/1?pr=2",
        "https://github.com/acme/my.js?tab=readme#usage",
        "https://me:secret@github.com/acme/my.js.git",
        "git@github.com:acme/my.js.git",
        "ssh://git@github.com:22/acme/my.js",
    ],
)
def test_a_pasted_address_names_its_repository(pasted):
    assert repository_in(pasted, Settings(api_url="https://api.github.com")) == "acme/my.js"


def test_a_wrong_call_is_refused_before_any_request(bot, github):
    with pytest.raises(ConfigError, match="GITHUB_API_URL"):
        repository_in("https://git.example/acme/widgets", Settings(api_url="https://api.github.com"))
    assert "owner/name" in bot("scan", "widgets", status=2).err
    assert "no folder" in bot("scan", "acme/widgets", "--html", "missing/page.html", status=2).err
    assert not github.requests


def test_it_fits_one_screen_and_the_page_holds_it_all_as_text(bot, github, repo, monkeypatch):
    markup = "<img src=x onerror=alert(1)>"
    for letter in "abcdefgh":
        recover(github, repo, failing(f"test_{letter}", f"OSError: {markup} {'long ' * 30}"))
    recover(github, repo, not_installing(f"error: {markup}", markup))
    as_text = view.as_text
    monkeypatch.setattr(
        view, "as_text", lambda found, _, page: as_text(found, os.terminal_size((80, 24)), page)
    )
    rows = bot("scan", "acme/widgets", "--html", "page.html").out.splitlines()
    assert len(rows) < 24
    assert max(map(len, rows)) <= 80

    page = (bot.folder / "page.html").read_text(encoding="utf-8")
    assert page.count("&lt;img src=x") == 10
    assert '<rect class="lost"' in page
    assert not re.search(r"<(img|script|link)|url\(", page)


def test_failures_between_green_jobs_are_not_broken_though_their_logs_show_no_pass(bot, github, repo):
    for _ in range(3):
        push(github, repo, failing())
        push(github, repo, replace(green(), log="all is well"))
    assert scan(bot)["tests"] == []
    for _ in range(3):
        push(github, repo, failing())
    assert [test["status"] for test in scan(bot)["tests"]] == ["broken"]


def test_the_cache_drops_old_runs_and_a_longer_scan_reads_them_again(bot, github, repo, tmp_path):
    bot.set(FLAKEWARDEN_DATABASE_URL=None, XDG_CACHE_HOME=tmp_path)
    recover(github, repo, failing())
    assert scan(bot)["lost"]["jobs"] == 1
    github.advance(timedelta(days=100))
    scan(bot)
    (cache,) = tmp_path.glob("flakewarden/*.db")
    with closing(sqlite3.connect(cache)) as database:
        assert database.execute("SELECT count(*) FROM runs").fetchone() == (0,)
    scan(bot, "--days", 120)
    assert sum(path.endswith("/jobs") for path in opened(github)) == 2
