import json

import pytest

from flakewarden_shared.event import fixed_in_event
from flakewarden_shared.fixes import read_fixes
from flakewarden_shared.proof import tries_to_prove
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
    assert fixed_in_event(write_event(project, body=body), "acme/widgets").issues == issues


def test_an_event_that_is_no_pull_request_fixes_nothing(project):
    event = project.write("event.json", json.dumps({"head_commit": {"message": "Fixes #12"}}))
    assert fixed_in_event(event, "acme/widgets").issues == set()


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
    [([], "failed"), (["--flakewarden-rerun-disabled", "--flakewarden-repeat=2"], "failed,failed")],
)
def test_a_pull_request_runs_the_tests_of_the_issues_it_closes_for_real(project, flag, arguments, attempts):
    event = write_event(project, title="Fix #1", body="Also closes #2")
    run = project.run(flag, *arguments, env={"GITHUB_EVENT_PATH": str(event)})
    assert (run.status, run.failed) == (1, {"test_skipped", "test_muted"})
    assert run.attempts("test_skipped") == attempts
    assert "2 run for real, as this pull request closes the issue" in run.output


def test_an_unreadable_event_is_a_warning_and_the_list_still_applies(project, flag):
    run = project.run(flag, env={"GITHUB_EVENT_PATH": "missing.json"})
    assert run.status == 0
    assert "warning: GITHUB_EVENT_PATH is unreadable" in run.output


@pytest.mark.parametrize(
    ("title", "body", "fixed"),
    [
        ("Wait for the lock", "Fixes #1", {"test_a", "test_ab", "test_b[1]", "test_b[2]"}),
        ("Fix test_a", "Fixes #1\n\ntest_ab still flakes.", {"test_a"}),
        ("", "Fixes #1 for `tests/test_it.py::test_ab` and test_b[2].", {"test_ab", "test_b[2]"}),
        ("test_b: fixes #1", "", {"test_b[1]", "test_b[2]"}),
        ("Fix test_a", "Fixes #2", set()),
    ],
)
def test_of_a_group_it_fixes_the_tests_that_it_names_or_else_all(title, body, fixed):
    group = ["test_a", "test_ab", "test_b[1]", "test_b[2]"]
    assert read_fixes(title, body, "acme/widgets").among(1, group) == fixed


def test_a_rarer_flake_takes_more_tries_within_limits():
    rates = (-1, 0, 1, 7, 100, 10**400)
    assert [tries_to_prove(one_in, at_least=5) for one_in in rates] == [5, 5, 5, 30, 459, 1000]


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_fix_is_repeated_by_its_rate_and_no_retry_cures_a_failure(project, workers):
    project.write(
        "test_it.py",
        """
        import pytest
        from counter import count

        @pytest.fixture(scope="module")
        def shared(): count("shared")

        def test_mended(shared): pass
        def test_unmended(shared): assert count("unmended") % 7
        def test_gone(): pytest.skip()
        def test_fellow(shared): assert False
        def test_here(): assert False
        """,
    )
    named = [
        entry(name, issue=1) | {"fails_one_in": 7} for name in ("test_mended", "test_unmended", "test_gone")
    ]
    elsewhere = entry("test_there", platforms=["tpu"], issue=2)
    flag = project.disable(*named, entry("test_fellow", issue=1), elsewhere, entry("test_here", issue=2))
    event = write_event(project, "Fixes #1: test_mended, test_unmended, test_gone", "Fixes #2 (test_there)")
    arguments = [flag, workers, "--flakewarden-repeat=2", "--reruns=2"]
    run = project.run(*arguments, plugins=["xdist", "rerunfailures"], env={"GITHUB_EVENT_PATH": str(event)})

    assert (run.status, run.failed) == (1, {"test_unmended"})
    assert run.skipped == {"test_gone", "test_fellow", "test_here"}
    assert run.attempts("test_mended") == ",".join(["passed"] * 30)
    assert run.attempts("test_unmended") == "passed," * 6 + "failed"
    assert project.calls("shared") == 1


def test_the_repeats_of_a_fix_end_when_time_is_up(project):
    project.write("conftest.py", "from flakewarden_shared import proof\nproof.MAX_SECONDS = 0")
    project.write("test_it.py", "from counter import count\ndef test_slow(): count('slow')")
    event = write_event(project, "Fixes #12")
    run = project.run(project.disable(entry("test_slow")), env={"GITHUB_EVENT_PATH": str(event)})
    assert (run.status, project.calls("slow")) == (0, 1)
