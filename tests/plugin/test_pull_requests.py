import json

import pytest

from flakewarden_shared.fixes import fixed_in_event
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
        ("<!-- e.g. Fixes #1 -->\nFixes #2", {2}),
        ("<!--\r\nFixes #1\r\n\r\n```\r\nFixes #2\r\n--> Fixes #3", {3}),
        ("Why <!-- fixes #1\nfixes #2 --> and fixes <!-- which? -->#3", {3}),
        ("Fixes #1\n<!-- never closed\n\nFixes #2", {1}),
        ("A lone <!-- or ` hides nothing: fixes #1", {1}),
        ("<!-->Fixes #1", {1}),
        ("`Fixes #1`, ``a ` fixes #2``, fixes `x` #3, fixes `#4`, fixes #5", {5}),
        ("`<!--` fixes #1 `-->`", {1}),
        ("\\`fixes #1\\`", {1}),
        ("It`s done.\n\nFixes #1, isn`t it?", {1}),
        ("- it`s\n- fixes #1 `", {1}),
        ("```text\nFixes #1\n\n~~~\nFixes #2\n```\nFixes #3", {3}),
        ("````\n```\nFixes #1\n````\n~~~\nFixes #2", set()),
        ("```fixes #1``` fixes #2", {2}),
        ("1. Run:\n   ```\n   fixes #1\n\n   ```\n2. Fixes #2", {2}),
        ("> ```\n> fixes #1\n\nFixes #2", {2}),
        ("Log:\n\n    fixes #1\n\tfixes #2\n# Why\n    fixes #3", set()),
        ("This\n    fixes #1\n- and\n\n    fixes #2\n    - fixes #3\n\n          fixes #4", {1, 2, 3}),
        ("<pre>\nfixes #1\n\nfixes #2</pre>\n\nSay <CODE>fixes #3</CODE>. Fixes #4", {4}),
        ("[//]: # (Fixes #1)\n[note]: <> 'Fixes #2'\n\n[x]: this fixes #3", {3}),
        ("## Fixes\n#1 is related, and this fixes\n\n#2", set()),
        ("> Fixes #1\n- [x] **Closes #2**", {1, 2}),
    ],
)
def test_closing_words_are_read_as_github_reads_them(project, body, issues):
    assert fixed_in_event(write_event(project, body=body), "acme/widgets") == issues


def test_an_event_that_is_no_pull_request_fixes_nothing(project):
    event = project.write("event.json", json.dumps({"head_commit": {"message": "Fixes #12"}}))
    assert fixed_in_event(event, "acme/widgets") == set()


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
