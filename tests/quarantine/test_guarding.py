"""A guard, from the reports of real pytest runs to the list, and back to pytest."""

import os
import re
import subprocess
import sys

from tests.ci import FAIL, RETRIED, flake, job, push, rerun
from tests.pull_requests.build import FLAKY, NEW, reporting, said, sections

SOURCE = """
import os

tries = iter(os.environ["TRIES"].split())

def test_price():
    what = next(tries)
    if what == "timeout":
        raise TimeoutError("no reply in 3 seconds")
    assert what != "bug"
"""


def run_pytest(bot, tries):
    """A job under the current list."""
    (bot.folder / "test_shop.py").write_text(SOURCE)
    (bot.folder / "list.json").write_text(bot("export").out)
    options = ["-q", "--rootdir=.", "--junitxml=junit.xml", "--flakewarden-list=list.json"]
    command = [sys.executable, "-m", "pytest", *options, "--flakewarden-platform=linux", "test_shop.py"]
    status = subprocess.run(command, env=os.environ | {"TRIES": tries}, capture_output=True).returncode
    # The sandbox's clock runs ahead, so a dated report would seem to come from a cache.
    report = re.sub(r' timestamp="[^"]*"', "", (bot.folder / "junit.xml").read_text())
    return reporting(report, "failure" if status else "success")


def test_a_guard_catches_bugs_and_mends_itself(bot, github, repo):
    timed_out, passed = run_pytest(bot, "timeout"), job(tests={("test_shop", "test_price"): "P"})
    for _ in range(3):
        rerun(github, push(github, repo, timed_out), passed)
    bot.sync()
    assert "Guarded: a failure is retried up to 4 times" in repo.issues[1].body
    assert "unless the test has flaked in that very way" in bot("why", "test_price").out
    assert run_pytest(bot, "bug " * 5).conclusion == "failure"

    cured = run_pytest(bot, "timeout pass")
    assert cured.conclusion == "success"
    push(github, repo, cured)
    bot.sync()
    unlucky = run_pytest(bot, "timeout " * 5)
    assert unlucky.conclusion == "failure"

    rerun(github, push(github, repo, unlucky), passed)
    bot.sync()
    assert run_pytest(bot, "timeout " * 5).conclusion == "success"


def test_a_pull_request_is_told_of_a_failure_unlike_the_flakes_even_if_a_retry_passed(bot, github, repo):
    def propose(outcome, message):
        pull = repo.open_pull_request("Change")
        push(github, repo, job(test_slice=outcome, message=message), pull_request=pull)
        return pull

    flake(github, repo)
    bot.sync()
    old, new = "AssertionError: 1 != 2", "KeyError: 'price'"
    failed, retried = ([propose(outcome, message) for message in (old, new)] for outcome in (FAIL, RETRIED))
    bot.sync()
    assert [list(sections(said(pull))) for pull in failed] == [[FLAKY], [NEW]]
    assert not retried[0].comments
    assert said(retried[1]).startswith("**1 test flaked in a new way**")
    assert new in sections(said(retried[1]))["Muted, but flaked in a new way"]


def test_the_issues_command_takes_the_guard_off_and_mutes_nowhere_else(bot, github, repo):
    flake(github, repo)
    bot.sync()
    assert bot("export").json["tests"][0]["guard"]["retries"] == 4
    advised = re.search("`flakewarden (disable .*?)`", repo.issues[1].body)[1]
    bot(*advised.replace("TEST", "test_slice").replace("PLATFORM", "linux").split())
    flake(github, repo, times=1)
    bot.sync()
    (listed,) = bot("export").json["tests"]
    assert "guard" not in listed
    assert listed["platforms"] == ["linux"]
    assert "It has no guard" in repo.issues[1].body
