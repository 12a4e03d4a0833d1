"""The commands that people type."""

import subprocess
import sys

import pytest
import typer

from flakewarden.cli.commands import app
from tests.ci import FAIL, LINUX, PASS, RETRIED, SUITE, TITLE, flake, job, junit, push

NODE_ID = "tests/test_views.py::TestViews::test_slice"


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield (*path, name)
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))


def test_every_commands_help_has_an_example(bot):
    assert [path for path in commands() if "Example: " not in bot(*path, "--help").out] == []


def test_a_command_imports_only_what_it_needs():
    script = """
import sys, flakewarden.cli.commands
print({"sqlalchemy", "github", "rich", "fastapi"} & set(sys.modules))
import flakewarden.quarantine.queries, flakewarden.views.verdicts
print({"github", "cryptography", "filelock"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\nset()\n"


@pytest.mark.both_databases
def test_disable_and_enable_work_through_one_issue(bot, repo):
    assert "Opened #1 (skipped)" in bot("disable", NODE_ID, "--platform", "Win", "--reason", "ask @ana").out
    issue = repo.issues[1]
    assert issue.title == TITLE
    assert "by hand: ask @\u200bana" in issue.body
    assert "already disabled" in bot("disable", NODE_ID, "--platform", "windows").out

    bot("disable", "test_slice", "--platform", "linux,mac", "--mute")
    assert bot.disabled() == {"test_slice": ("mute", ["windows", "linux", "macos"])}
    bot("enable", "test_slice", "--platform", "mac")
    assert bot.disabled() == {"test_slice": ("mute", ["windows", "linux"])}
    assert bot("enable", f"test_slice ({SUITE})", "--json").json["actions"][0]["action"] == "close"
    assert "is not disabled" in bot("enable", NODE_ID).out

    bot("disable", NODE_ID, "--hold")
    assert (len(repo.issues), issue.labels) == (1, ["flaky-test", "skipped", "flakewarden: hold"])
    assert bot.sync()["actions"] == []


def test_enabling_one_platform_of_all_names_the_others(bot):
    bot("disable", NODE_ID)
    bot("enable", NODE_ID, "--platform", "linux")
    assert bot.disabled() == {"test_slice": ("skip", ["windows", "macos"])}


def test_enabling_a_member_of_a_group_leaves_the_rest_as_they_were_typed(bot, repo):
    issue = repo.open_issue(
        "DISABLED MULTIPLE", "disable the following tests:\n```\nt.py::a: Mac\nb (t)\n```\nWhy."
    )
    bot("enable", "b")
    assert issue.body.startswith("disable the following tests:\n```\nt.py::a: Mac\n```\nWhy.")


def test_enable_says_so_when_a_wider_entry_keeps_the_test_disabled(bot, repo):
    repo.open_issue(TITLE)
    assert f"Issue 1 disables it as test_slice ({SUITE})" in bot("enable", f"{NODE_ID}[1]", status=2).err


def test_a_bare_name_needs_one_suite(bot, github, repo):
    push(github, repo, job(tests={("a", "test_x"): PASS, ("b", "test_x"): PASS}))
    bot.sync()
    assert "is in several suites (a, b)" in bot("disable", "test_x", status=2).err
    assert "is in no stored report" in bot("disable", "test_y", status=2).err
    assert not github.writes


def test_list_flaky_and_why_need_no_token(bot, github, repo):
    flake(github, repo)
    flake(github, repo, times=2, test="test_other")
    bot.sync()
    bot.set(GITHUB_TOKEN=None, GITHUB_REPOSITORY=None)
    github.requests.clear()

    assert bot("list").out.splitlines()[1].split()[:5] == ["#1", "test_slice", f"({SUITE})", "muted", "linux"]
    _, first, second = bot("flaky").out.splitlines()
    assert "0 of 30 passes in a row" in first
    assert "2 of 3 flakes" in second
    why = bot("why", NODE_ID).out
    assert "linux: failed in 3 of 3" in why
    assert "/actions/runs/" in why
    assert bot.why("test_sound")["status"] == "healthy"
    assert not github.requests


def test_why_tells_what_the_next_sync_will_do(bot, github, repo):
    flake(github, repo)
    bot.sync("--dry-run")
    assert bot("why", "test_slice").out.endswith("The next sync will: open.\n")
    assert "Did you mean test_slice" in bot("why", "test_slise", status=1).err


def test_a_name_cannot_steer_the_terminal_or_the_runner(bot, github, repo):
    push(github, repo, job(tests={"::error::[bold]x\u202e": RETRIED}))
    for out in (bot("sync").out, bot("flaky").out):
        assert ": :error::[bold]x (" in out


def test_export_has_the_documented_shape(bot, github, repo):
    repo.open_issue(TITLE, "Platforms: ubuntu")
    repo.open_issue("UNSTABLE pull / docs")
    listed, url = bot("export").json, f"{github.web_url}/acme/widgets/issues"
    assert listed.pop("generated_at").endswith("Z")
    test = {"suite": SUITE, "name": "test_slice", "platforms": ["linux"], "action": "skip", "issue": 1}
    assert listed == {
        "version": 1,
        "repository": "acme/widgets",
        "tests": [test | {"url": f"{url}/1"}],
        "jobs": [{"name": "pull / docs", "state": "unstable", "issue": 2, "url": f"{url}/2"}],
    }


@pytest.mark.both_databases
def test_ingest_works_with_no_account(bot):
    bot.set(GITHUB_TOKEN=None, GITHUB_REPOSITORY=None)
    report = bot.folder / "junit.xml"
    for sha, outcome in (("a", PASS), ("b", FAIL), ("c", PASS)):
        report.write_text(junit({"test_slice": outcome}))
        assert "Stored 1 result from 1 report" in bot("ingest", report, "--job", LINUX, "--sha", sha).out
    assert "Already stored" in bot("ingest", report, "--job", LINUX, "--sha", "c").out
    assert [flake["proof"] for flake in bot.why("test_slice")["evidence"]] == ["blip"]


def test_ingested_reports_lead_to_an_issue(bot, repo):
    (bot.folder / "junit.xml").write_text(junit({"test_slice": RETRIED}))
    for sha in "abc":
        bot("ingest", "junit.xml", "--job", "mac", "--sha", sha, "--url", "https://ci.example/a (1)")
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["macos"])}
    assert "(https://ci.example/a%20%281%29)" in repo.issues[1].body


def test_one_failing_repository_does_not_stop_the_next(bot, github, repo):
    flake(github, repo)
    ran = bot("sync", "--repo", "acme/nope", "--repo", "acme/widgets", status=1)
    assert "acme/nope" in ran.err
    assert len(repo.issues) == 1


def test_a_renamed_repository_keeps_its_history(bot, github, repo):
    flake(github, repo, times=2)
    bot.sync()
    repo.rename("acme/gadgets")
    flake(github, repo, times=1)
    summary = bot.sync()
    assert (summary["repository"], summary["read"]["runs"], len(repo.issues)) == ("acme/gadgets", 1, 1)


def test_skipping_a_member_of_a_muted_group_moves_it_to_its_own_issue(bot, repo):
    repo.open_issue(
        "DISABLED MULTIPLE", "disable the following tests:\n```\na (t): mac\nb (t)\n```", labels=["muted"]
    )
    bot("disable", "a (t)", "--platform", "linux")
    bot.sync()
    assert bot.disabled() == {"a": ("skip", ["linux", "macos"]), "b": ("mute", ["*"])}


def test_enabling_a_name_enables_all_of_its_parameters(bot, repo):
    for title in (f"{NODE_ID}[1]", f"{NODE_ID}[2]"):
        repo.open_issue(f"DISABLED {title}")
    bot("enable", "test_slice")
    assert bot.disabled() == {}


def test_disabling_an_unknown_test_warns(bot, github, repo):
    flake(github, repo, times=1)
    bot.sync()
    assert "Did you mean test_slice" in bot("disable", NODE_ID[:-1]).err


def test_a_marker_from_a_newer_version_is_not_overwritten_by_hand(bot, github, repo):
    repo.open_issue(TITLE, "<!-- flakewarden:v2 AAAA -->")
    assert "newer flakewarden" in bot("enable", NODE_ID, status=1).err
    assert not github.writes


def test_a_repository_that_was_only_tried_is_not_synced_unasked(bot, github, repo):
    flake(github, repo)
    bot.sync("--dry-run")
    bot.set(GITHUB_REPOSITORY=None)
    assert "No repository is named" in bot("sync", status=2).err
