"""What the second release stored, in the folder 2/. Every later version must pass these, with those files."""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.ci import PASS, RERUN_LINUX, RETRIED, job, junit, push
from tests.released.stored import entries, open_database, open_issues

FILES = Path(__file__).parent / "2"

# The stored shape is a hash of this error and of the line that raises it.
SOURCE = """
import os

def test_price():
    if os.environ["FAULT"] == "timeout":
        raise TimeoutError("no reply in 3 seconds")
    raise KeyError("price")
"""


@pytest.fixture
def listed(github):
    listed = json.loads((FILES / "list.json").read_text())
    github.advance(datetime.fromisoformat(listed["generated_at"]) + timedelta(minutes=1) - github.now())
    return listed


def run_pytest(folder, fault, *options):
    (folder / "test_shop.py").write_text(SOURCE)
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir=.", "--junitxml=junit.xml", *options]
    return subprocess.run(command, env=os.environ | {"FAULT": fault}, capture_output=True, text=True).stdout


@pytest.mark.parametrize("moved", [False, True], ids=["sqlite", "postgresql"])
def test_the_database_opens_whole(bot, listed, request, moved):
    open_database(FILES, bot, move_to=moved and request.getfixturevalue("postgres_url"))

    assert entries(bot("list", "--json").json) == entries(listed)
    crashing = bot.why("test_load")
    assert [(need["have"], need["want"]) for need in crashing["needs"]] == [(100, 150), (2, 3)]
    muted = bot.why("test_price")
    assert [flake["proof"] for flake in muted["evidence"]] == ["re-run"] * 3
    assert (muted["needs"][0]["have"], muted["needs"][0]["want"]) == (6, 30)
    assert bot.why("test_ping (tests.test_health) in scope worker")["status"] == "healthy"
    assert bot.why("test_slice")["flakes"] == 3  # from logs alone
    job_flakes = bot("flaky", "--json").json["jobs"]
    assert [(flake["step"], flake["flakes"]) for flake in job_flakes] == [("Install", 3)]


def test_new_results_join_the_stored_history_of_their_test(bot, listed):
    open_database(FILES, bot)
    (bot.folder / "new.xml").write_text(junit({("test_shop", "test_price"): RETRIED}))
    bot("ingest", "new.xml", "--job=shop (ubuntu-latest)", "--sha=abc", "--branch=main")
    assert bot.why("test_price")["flakes"] == 4


def test_the_issues_give_the_same_list_need_no_edit_and_keep_their_progress(bot, github, repo, listed):
    open_issues(FILES, repo)
    assert entries(bot("export").json) == entries(listed)
    bot.sync()
    assert not github.writes

    push(github, repo, job(RERUN_LINUX, test_load=PASS * 50))
    bot.sync()
    assert bot.disabled()["test_load"] == ("mute", ["linux"])


def test_a_stored_shape_still_forgives_its_own_failure_and_no_other(bot):
    options = (f"--flakewarden-list={FILES / 'list.json'}", "--flakewarden-platform=linux")
    assert "1 xfailed" in run_pytest(bot.folder, "timeout", *options)
    assert "1 failed" in run_pytest(bot.folder, "bug", *options).splitlines()[-1]
