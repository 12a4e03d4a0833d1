"""A guard, from the reports of real pytest runs to the list, and back to pytest."""

import os
import re
import subprocess
import sys

from tests.ci import RETRIED, flake, job, push, rerun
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


def test_a_pull_request_is_told_that_a_failure_unlike_the_flakes_is_new(bot, github, repo):
    flake(github, repo)
    bot.sync()
    for message, heading in (("KeyError: 'price'", NEW), ("AssertionError: 1 != 2", FLAKY)):
        pull = repo.open_pull_request(message)
        push(github, repo, job(test_slice="F", message=message), pull_request=pull)
        bot.sync()
        assert list(sections(said(pull))) == [heading]


def test_a_pull_request_is_told_when_a_retry_forgives_a_failure_unlike_the_flakes(bot, github, repo):
    flake(github, repo)
    bot.sync()
    known, new = (repo.open_pull_request("Change") for _ in range(2))
    push(github, repo, job(test_slice=RETRIED), pull_request=known)
    push(github, repo, job(test_slice=RETRIED, message="KeyError: 'price'"), pull_request=new)
    bot.sync()
    assert not known.comments
    assert said(new).startswith("**1 test flaked in a new way**")
    assert "KeyError: 'price'" in sections(said(new))["Muted, but flaked in a new way"]


def test_muting_by_hand_takes_the_guard_off_the_list(bot, github, repo):
    flake(github, repo)
    bot.sync()
    assert bot("export").json["tests"][0]["guard"]["retries"] == 4
    bot("disable", "test_slice", "--mute", "--platform=linux")
    flake(github, repo, times=1)
    bot.sync()
    assert "guard" not in bot("export").json["tests"][0]
    assert "It has no guard" in repo.issues[1].body
