"""What the scheduled workflow does, with the files from `init` and the token from Actions."""

import json
from datetime import timedelta

import pytest
import yaml
from markdown_it import MarkdownIt

from flakewarden.sandbox import SandboxJob, faults
from tests.ci import FAIL, RETRIED, flake, job, push


@pytest.fixture
def page(bot, github, repo):
    """The step summary."""
    (bot.folder / ".git").mkdir()
    bot("init")
    repo.put_file(".github/flakewarden.toml", (bot.folder / ".github/flakewarden.toml").read_bytes())
    workflow = yaml.safe_load((bot.folder / ".github/workflows/flakewarden.yml").read_bytes())
    granted = {area.replace("-", "_"): it for area, it in workflow["jobs"]["sync"]["permissions"].items()}
    bot.set(GITHUB_TOKEN=github.actions_token(repo, permissions=granted), GITHUB_STEP_SUMMARY="summary.md")
    return bot.folder / "summary.md"


def test_three_flakes_give_an_issue_a_list_and_a_summary_while_its_own_run_goes_on(bot, github, repo, page):
    page.write_text("Earlier.\n\n")
    flake(github, repo)
    own = {"workflow": "flakewarden", "event": "workflow_dispatch", "status": "in_progress"}
    repo.add_run([SandboxJob("sync")], duration=timedelta(hours=1), **own)
    assert bot.sync()["warnings"] == []
    assert json.loads(repo.file("disabled.json", "flakewarden-data"))["tests"][0]["action"] == "mute"
    text = page.read_text()
    assert text.startswith("Earlier.")
    assert "Opened #1 (muted): test_slice" in text
    assert f"[#1]({repo.issues[1].html_url})" in text


def test_a_failure_on_trunk_is_rerun(bot, github, repo, page):
    run = push(github, repo, job(test_slice=FAIL))
    bot.sync()
    assert run.latest.asked_by == "github-actions[bot]"
    assert "Re-ran CI on main" in page.read_text()


def test_a_person_with_their_own_token_sees_what_the_workflow_disabled(bot, github, repo, page):
    flake(github, repo)
    bot.sync()
    bot.lose_database()
    bot.set(GITHUB_TOKEN=github.token)
    assert list(bot.disabled()) == ["test_slice"]


def test_a_tests_name_stays_text_in_the_summary(bot, github, repo, page):
    name = f"```\n# Forged <img src=x> [link](https://example.com) ghp_{'a' * 36}"
    push(github, repo, job(tests={name: RETRIED}))
    bot.sync()
    blocks = MarkdownIt().parse(page.read_text())
    assert [it.type for it in blocks] == ["heading_open", "inline", "heading_close", "fence"]
    assert "Forged" in blocks[-1].content
    assert "ghp_" not in blocks[-1].content


def test_a_failure_is_in_the_summary(bot, github, page):
    github.fail(faults.expired_token())
    bot.sync(status=1)
    assert "The token or key is wrong or has expired" in page.read_text()


def test_a_summary_that_cannot_be_written_does_not_fail_the_sync(bot, page):
    page.mkdir()
    assert "The summary cannot be added" in bot("sync").err


def test_a_cold_start_stops_within_the_rate_limit_and_resumes_an_hour_later(bot, github, repo, page):
    for _ in range(120):
        push(github, repo, SandboxJob("lint"))
    flake(github, repo)
    github.rate_limit = 520
    first = bot.sync()
    assert 0 < first["unread_runs"] < 120
    assert "rate limit is nearly used up" in page.read_text()
    assert github.rate_limit > 250
    assert first["published"]
    assert len(repo.issues) == 1

    github.advance(timedelta(hours=1))
    github.rate_limit = 1000
    second = bot.sync()
    assert (second["unread_runs"], second["read"]["runs"]) == (0, first["unread_runs"])
    assert len(github.downloads) == 3
    assert len(repo.issues) == 1
