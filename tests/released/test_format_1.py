"""What the first release stored, in the folder 1/. Every later version must pass these, with those files."""

import json
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.ci import PASS, RERUN_LINUX, job, push
from tests.released.stored import entries, open_database, open_issues

FILES = Path(__file__).parent / "1"
LIST = json.loads((FILES / "list.json").read_text())


@pytest.fixture(autouse=True)
def _back_then(github):
    # The list's time is cut to whole seconds, and so lies just before the last sync.
    github.advance(datetime.fromisoformat(LIST["generated_at"]) + timedelta(minutes=1) - github.now())


@pytest.mark.parametrize("moved", [False, True], ids=["sqlite", "postgresql"])
def test_the_database_opens_whole(bot, request, moved):
    open_database(FILES, bot, move_to=moved and request.getfixturevalue("postgres_url"))

    assert entries(bot("list", "--json").json) == entries(LIST)
    assert bot("list", "--json", "--repo=acme/gadgets").json["repository"] == "acme/widgets"  # its old name
    skipped = bot.why("test_slice")
    assert [(need["have"], need["want"]) for need in skipped["needs"]] == [(100, 150), (2, 3)]
    assert (skipped["flakes"], skipped["failure"]) == (3, "AssertionError: 1 != 2")
    assert [flake["proof"] for flake in bot.why("test_suspect")["evidence"]] == ["blip"]
    assert bot.why("test_closed")["status"] == "healthy"
    assert [rate["jobs"] for rate in bot.why("test_sound")["rates"]] == [6, 5]


def test_the_issues_give_the_same_list_need_no_edit_and_keep_their_progress(bot, github, repo):
    open_issues(FILES, repo)
    assert entries(bot("export").json) == entries(LIST)
    bot.sync()
    assert not github.writes

    push(github, repo, job(RERUN_LINUX, test_slice=PASS * 50))
    bot.sync()
    assert bot.disabled()["test_slice"] == ("mute", ["linux"])


def test_the_plugin_and_gate_obey_the_list(bot):
    (bot.folder / "tests").mkdir()
    (bot.folder / "tests" / "test_io.py").write_text("def test_0():\n    assert False\n")
    run = [sys.executable, "-m", "pytest", "-q", "--rootdir=.", "--junitxml=junit.xml"]
    options = [f"--flakewarden-list={FILES / 'list.json'}", "--flakewarden-platform=windows"]
    assert "1 xfailed" in subprocess.check_output([*run, *options], text=True)
    gate = bot(
        "gate", "--reports=junit.xml", f"--list={FILES / 'list.json'}", "--platform=windows", "--", *run
    )
    assert "1 failure forgiven" in gate.out
