"""Issues as people type them."""

from datetime import UTC, datetime

import pytest

from flakewarden.issues.body import Body
from flakewarden.issues.reading import is_ours, read_issue
from flakewarden.model.issues import Marker, State
from flakewarden.model.policy import Policy
from flakewarden.model.raw_issue import RawIssue

NOW = datetime(2026, 3, 1, tzinfo=UTC)


def read(title="DISABLED test_a (suite)", body="", labels=()):
    return read_issue(RawIssue(1, "", title, body, labels, "ana", True, False, NOW, NOW), Policy().platforms)


@pytest.mark.parametrize(
    "title",
    ["Disabled buttons look wrong", "Disable the cache", "DISABLEDtest", "Fix DISABLED x", "Unstable API"],
)
def test_a_title_about_something_else_is_not_ours(title):
    assert not is_ours(title)


@pytest.mark.parametrize(
    "start", ["[DISABLED] ", "Disabled ", "disabled: ", "DISABLE ", "**DISABLED** ", "DISABLED:", "DISBLED "]
)
def test_a_near_miss_disables_nothing_and_is_told_what_to_write(start):
    issue = read(f"{start}test_a (s)")
    assert is_ours(f"{start}test_a (s)")
    assert not issue.entries
    assert '"DISABLED test_a (s)"' in issue.problems[0]


@pytest.mark.parametrize(
    ("subject", "suite", "name"),
    [
        ("test_a (a.B)", "a.B", "test_a"),
        (" test_a   (a.B) ", "a.B", "test_a"),
        ("`test_a (a.B)`", "a.B", "test_a"),
        ("`test_a` (a.B)", "a.B", "test_a"),
        ("`test_a` (`a.B`)", "a.B", "test_a"),
        ("**test_a** (a.B)", "a.B", "test_a"),
        ('"test_a (a.B)"', "a.B", "test_a"),
        ("test_a\u00a0(a.B)", "a.B", "test_a"),
        ("`adds up` (Sums)", "Sums", "adds up"),
        ("`add` takes `x` (Sums)", "Sums", "`add` takes `x`"),
        ("test_a (pkg.Case.test_a)", "pkg.Case", "test_a"),
        ("FAIL: test_a (__main__.Case.test_a)", "__main__.Case", "test_a"),
        ("test_a (pkg.Case.test_a) ... FAIL", "pkg.Case", "test_a"),
        ("test_a (tests.test_a)", "tests.test_a", "test_a"),
        ("t.py::test_a - AssertionError: assert 1 / 2 == f (x, y)", "t", "test_a"),
        ("t.py::test_a - OSError: no such device (eth0)", "t", "test_a"),
        ("FAILED t.py::test_a[x - y] - assert [1] == [2]", "t", "test_a[x - y]"),
        ("`t.py::test_a` - Assert...", "t", "test_a"),
        ("t.py::test_a FAILED [ 50%]", "t", "test_a"),
        ("test_a (a.B) - AssertionError: 1 != 2", "a.B", "test_a"),
        ("adds (slow) - twice (Sums)", "Sums", "adds (slow) - twice"),
        ("adds (1, 2) (Sums (slow))", "Sums (slow)", "adds (1, 2)"),
        ("tests/test_io.py::TestRead::test_big[gz]", "tests.test_io.TestRead", "test_big[gz]"),
        ("test_io.py::test_big[a::b/c (d)]", "test_io", "test_big[a::b/c (d)]"),
        ("test_2d/3d,x (__main__.T)", "__main__.T", "test_2d/3d,x"),
    ],
)
def test_a_title_names_a_test(subject, suite, name):
    issue = read(f"DISABLED {subject}")
    assert ([entry.test for entry in issue.entries], issue.job) == ([(suite, name)], None)


@pytest.mark.parametrize(
    ("title", "tests", "state"),
    [
        ("DISABLED CI / docs", 0, "disabled"),
        ("DISABLED CI / test (mac)", 1, "disabled"),
        ("UNSTABLE a / b (c)", 0, "unstable"),
    ],
)
def test_a_title_that_could_be_a_job_or_a_test_is_both(title, tests, state):
    issue = read(title)
    assert (len(issue.entries), issue.job.name, issue.job.state) == (tests, title.partition(" ")[2], state)


@pytest.mark.parametrize(
    ("body", "platforms"),
    [
        ("", ("*",)),
        ("Platforms:\nlinux is fine", ()),
        ("Platforms:\r\nwindows\r\nmac\r\nIt hangs.", ("windows", "macos")),
        ("**Platforms**:\n\nwindows", ("windows",)),
        ("Platforms:\n\nwidnows", ()),
        ("Platforms:\n\nIt only ever fails on Windows.", ()),
        ("Platforms:\n\nIt hangs now and then.", ("*",)),
        ("Platforms: \n\nThis test was disabled because it fails in linux / test.", ("*",)),
        ("Platforms:\n```\nwindows\n```", ("windows",)),
        ("Platforms:\n- [ ] linux\n- [ ] mac", ()),
        ("It hangs. Platforms: windows", ("windows",)),
        ("It hangs. **Platforms:** windows. See the log.", ("windows",)),
        ("It does not fail on these platforms: linux", ()),
        ("Seen on other platforms: mac\nPlatforms: linux", ("linux",)),
        ("Platforms: windows-latest, ubuntu-22.04, Mac OS 14", ("windows", "linux", "macos")),
        ("Platforms: linux-rocm", ()),
        ("Platforms: (windows)", ("windows",)),
        ("Platforms: ???", ()),
        ("Platforms\uff1a\u200bwindows", ("windows",)),
        ("<b>Platforms:</b> windows", ("windows",)),
        ("Platforms - windows", ("windows",)),
        ("Platforms windows", ("windows",)),
        ("Platfroms: windows", ("windows",)),
        ("Affected platforms: windows", ("windows",)),
        ("OS: Windows 11", ("windows",)),
        ("| Platforms | windows |", ("windows",)),
        ("| Key | Value |\n|--|--|\n| **Platforms** | windows |", ("windows",)),
        ("| Test | Platforms | Why |\n|--|--|--|\n| a | win | hangs |", ("windows",)),
        ("| Platform | Result |\n|--|--|\n| win | fails |\n| mac | fine |", ()),
        ("Platforms: all (except linux)", ()),
        ("Platforms: all but linux and mac", ()),
        ("Platforms: not linux, mac", ()),
        ("Platforms: linux and mac are fine", ()),
        ("Platforms: all", ("*",)),
        ("PLATFORMS: Win, OSX", ("windows", "macos")),
        ("It hangs.\r\n\r\n  platforms : mac,macos\r\n", ("macos",)),
        ("\ufeff**Platforms:** `linux` and win.", ("linux", "windows")),
        ("- Platform: linux; mac", ("linux", "macos")),
        ("Platforms:\u00a0linux <!-- or mac -->", ("linux",)),
        ("<!--\nPlatforms: mac\n-->\n```\nPlatforms: win\n```\nPlatforms: linux", ("linux",)),
        ("```\nPlatforms: windows\n```", ("windows",)),
        ("It hangs:\n```\nplatform: x86_64\n```", ("*",)),
        ("> Platforms: linux, mac\n\nPlatforms: windows", ("windows",)),
        ("> Platform(s): mac linux", ("macos", "linux")),
        ("Platforms:\n\n- [x] win\n- [ ] linux\n- mac\n\nIt hangs.", ("windows", "macos")),
        ("### Platforms\n\nwin\n\n### Why", ("windows",)),
        ("### Platforms\n\n_No response_", ("*",)),
        ("Platforms\nmac", ("macos",)),
        ("Platforms: all platforms", ("*",)),
        ("Platforms: linux (never on mac, see https://ci.example)", ("linux",)),
        ("Platforms: windows only, passes on linux", ()),
        ("Platforms: all, except mac", ()),
        ("Platforms: linux, widnows", ("linux",)),
        ("Platforms: linxu", ()),
        ("Platforms: ~~linux, mac, all,~~ win", ("windows",)),
        ("Platforms: ~~linux, mac, win~~", ()),
        ("Platforms: all but linux", ()),
    ],
)
def test_the_platforms_line(body, platforms):
    assert read(body=body).entries[0].platforms == platforms


def test_the_label_muted_mutes_in_any_letter_case():
    assert (read().state, read(labels=("Muted", "skipped")).state) == (State.SKIPPED, State.MUTED)


@pytest.mark.parametrize(
    "listing",
    [
        "\n```a (s): mac\nb (s): win\n```",
        "\r\n```a (s): mac\r\nb (s): win```\r\n",
        " ```a (s): mac\nb (s): win\n```",
        "\n```text\n`a` (s): mac\nb (s): windows-latest\n```",
    ],
)
def test_a_groups_tests_may_share_a_line_with_a_fence(listing):
    issue = read("DISABLED MULTIPLE x", f"disable the following tests:{listing}")
    found = {str(entry.test): entry.platforms for entry in issue.entries}
    assert found == {"a (s)": ("macos",), "b (s)": ("windows",)}


@pytest.mark.parametrize(
    "typed", ["It hangs. Platforms: win", "Platforms: not mac, win", "| Platforms | win |", "Platforms:\nwin"]
)
def test_a_widened_line_reads_back_and_loses_none_of_a_persons_words(typed):
    before = read(body=typed).entries[0]
    after = before.widened(("linux",))
    text = str(Body.parse(typed).with_platforms(after.spelling, added=("linux",)))
    assert read(body=text).entries[0].platforms == after.platforms
    assert set(typed.split()) <= set(text.split())


def test_a_group_lists_a_test_a_line():
    lines = [
        "a (s): linux, mac",
        "",
        "b (s):",
        "c[x: y] (s)",
        "t.py::T::d[x (y): z]: win",
        "t.py::e",
        "a (s): win",
    ]
    issue = read(
        "DISABLED MULTIPLE x",
        "\r\n".join(["Disable the following tests:", "", "```text", *lines, "```", "f (s)"]),
    )
    assert {str(entry.test): entry.platforms for entry in issue.entries} == {
        "a (s)": ("linux", "macos", "windows"),
        "b (s)": ("*",),
        "c[x: y] (s)": ("*",),
        "d[x (y): z] (t.T)": ("windows",),
        "e (t)": ("*",),
    }


@pytest.mark.parametrize(
    ("title", "problem"), [("DISABLED", "names nothing"), ("DISABLED MULTIPLE x", "A group needs")]
)
def test_an_issue_that_names_no_test_says_what_it_lacks(title, problem):
    issue = read(title)
    assert not issue.entries
    assert problem in issue.problems[0]


@pytest.mark.parametrize("payload", ["", "AAAA", "eJyrrgUAAXUA+Q=="])
def test_a_damaged_marker_reads_as_none(payload):
    assert read(body=f"<!-- flakewarden:v1 {payload} -->").marker == Marker()


def test_an_issue_with_a_newer_marker_is_obeyed_but_not_touched():
    issue = read(body="Platforms: mac\n<!-- flakewarden:v2 AAAA -->")
    assert (issue.entries[0].platforms, issue.held) == (("macos",), True)
    assert "Upgrade" in issue.problems[0]
