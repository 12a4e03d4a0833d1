"""What the manual shows is what happens."""

import json
import re
import shlex
from pathlib import Path

import pytest

from flakewarden.sandbox import SandboxJob
from tests.ci import FAIL, PASS, SUITE, WINDOWS, job, push
from tests.pull_requests.build import covers, said

DOCS = Path(__file__).parents[2] / "docs"
JOBS = (DOCS / "jobs.md").read_text(encoding="utf-8")


def test_the_manuals_comment_is_the_bots_own(bot, github, repo):
    repo.open_issue(f"DISABLED test_upload ({SUITE})", "Platforms: windows")
    repo.open_issue("UNSTABLE CI / docs")
    mended = repo.open_issue(f"DISABLED test_resize ({SUITE})")
    broken = job("test (macos-latest)", test_locale=FAIL, message="locale.Error: unsupported locale")
    push(github, repo, broken)
    pull = repo.open_pull_request("Resize in place", f"Fixes #{mended.number}")
    pull.commits.append("68b3498a" * 5)
    mine = job(test_slice=FAIL, test_resize=PASS, message="IndexError: index 3 is out of bounds")
    flaky = job(WINDOWS, test_upload=FAIL, test_resize=PASS)
    push(github, repo, mine, broken, flaky, SandboxJob("docs", "failure"), pull_request=pull)
    bot.sync()
    shown = re.sub(r"\]\(http[^)]*\)", "](…)", said(pull)).partition("\n\n<!--")[0]
    assert f"```markdown\n{shown}\n```" in (DOCS / "pull-requests.md").read_text(encoding="utf-8")


def test_the_manuals_names_cover_the_jobs_that_it_says():
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \| (yes|no) \|$", JOBS, re.MULTILINE)
    assert len(rows) > 10
    assert [row for row in rows if covers(row[0], "CI", row[1]) != (row[2] == "yes")] == []


@pytest.fixture
def plan(bot, tmp_path):
    """Runs the manual's command with this list, and gives its outputs."""
    arguments = shlex.split(re.search(r'run: flakewarden (plan-jobs .*) >> "\$GITHUB_OUTPUT"', JOBS)[1])

    def run(published):
        file = tmp_path / "disabled.json"
        if published is not None:
            file.write_bytes(published)
        bot.set(FLAKEWARDEN_LIST=file, GITHUB_WORKFLOW="CI")
        return bot(*arguments).out.split()

    return run


def test_the_manuals_workflow_skips_disabled_jobs_and_no_others(bot, repo, plan):
    def after(*titles):
        for title in titles:
            repo.open_issue(title)
        bot.sync()
        return plan(repo.file("disabled.json", "data"))

    bot.policy('publish.branch = "data"')
    others = ("UNSTABLE CI / docs", "DISABLED Nightly / docs", "DISABLED CI / test (ubuntu)")
    assert after(*others, "DISABLED CI / test (windows-latest)") == ["docs=true", 'test=["ubuntu-latest"]']
    assert after("DISABLED ci / docs (pull_request)", "DISABLED CI / test") == ["docs=false", "test=[]"]

    event = bot.folder / "event.json"
    event.write_text(json.dumps({"pull_request": {"title": "Fixes #5"}}))
    bot.set(GITHUB_EVENT_PATH=event)
    assert after() == ["docs=true", "test=[]"]


@pytest.mark.parametrize("published", [None, b"<html>", b"{}"])
def test_with_no_list_the_manuals_workflow_runs_every_job(plan, published):
    assert plan(published) == ["docs=true", 'test=["ubuntu-latest","windows-latest"]']
