import json

import pytest

from pytest_flakewarden.pull_request import fixed_issues
from tests.plugin.project import ISSUES, entry


def write_event(project, title="", body=None):
    return project.write("event.json", json.dumps({"pull_request": {"title": title, "body": body}}))


@pytest.mark.parametrize(
    ("body", "issues"),
    [
        ("Fixes #12", {12}),
        ("close #1, closes #2, CLOSED #3.\r\nfix #4 Fixed: #5", {1, 2, 3, 4, 5}),
        ("resolve #1; resolves GH-2; (resolved #3)", {1, 2, 3}),
        (f"Fixes Acme/Widgets#1 and closes {ISSUES}/2", {1, 2}),
        ("Fixes acme/gadgets#1 and closes https://github.com/acme/gadgets/issues/2", set()),
        ("Fixes #1, #2", {1}),
        ("See #1, which prefixes #2 and fixes #3rd", set()),
        (None, set()),
    ],
)
def test_closing_words_are_read_as_github_reads_them(project, body, issues):
    assert fixed_issues(write_event(project, body=body), "acme/widgets") == issues


def test_an_event_that_is_no_pull_request_fixes_nothing(project):
    event = project.write("event.json", json.dumps({"head_commit": {"message": "Fixes #12"}}))
    assert fixed_issues(event, "acme/widgets") == set()


@pytest.fixture
def flag(project):
    names = ["test_skipped", "test_muted", "test_other"]
    project.write("test_it.py", "\n".join(f"def {name}(): assert False" for name in names))
    return project.disable(
        entry("test_skipped", issue=1),
        entry("test_muted", "mute", issue=2),
        entry("test_muted", issue=3),
        entry("test_other", issue=12),
    )


@pytest.mark.parametrize(
    ("arguments", "attempts"),
    [(["-n1"], "failed"), (["--flakewarden-rerun-disabled", "--flakewarden-repeat=2"], "failed,failed")],
)
def test_a_pull_request_runs_the_tests_of_the_issues_it_closes_for_real(project, flag, arguments, attempts):
    event = write_event(project, title="Fix #1", body="Also closes #2")
    run = project.run(flag, *arguments, plugins=["xdist"], env={"GITHUB_EVENT_PATH": str(event)})
    assert (run.status, run.failed) == (1, {"test_skipped", "test_muted"})
    assert run.attempts("test_skipped") == attempts
    assert "2 run for real, as this pull request closes the issue" in run.output


def test_an_unreadable_event_is_a_warning_and_the_list_still_applies(project, flag):
    run = project.run(flag, env={"GITHUB_EVENT_PATH": "missing.json"})
    assert run.status == 0
    assert "warning: GITHUB_EVENT_PATH is unreadable" in run.output
