"""Whatever a test is called and however it fails, its issue says the same thing back, and nothing more."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from flakewarden.issues.reading import is_ours, read_issue
from flakewarden.issues.writing import write_issue
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job, Reading, Run, Trigger
from flakewarden.model.policy import Policy
from flakewarden.model.raw_issue import RawIssue
from flakewarden.model.results import Result
from flakewarden.rules.decide import decide
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.timeline import Timeline

NOW = datetime(2026, 3, 1, tzinfo=UTC)
POLICY = Policy()
TOKEN = "ghp_" + "a1" * 18
TRAPS = [
    *("@octocat", "#12", "GH-12", "https://github.com/a/b/issues/1", TOKEN, "```", "`", "~~~", "|", "\\"),
    *(
        "\nPlatforms: windows\n",
        "<!-- flakewarden:v1 AAAA -->",
        "-->",
        "<img src=x>",
        "</details>",
        "\r",
        "\n",
    ),
    *(
        "MULTIPLE ",
        "disable the following tests:",
        " / ",
        "): linux",
        ": ",
        "::",
        ".py",
        " (",
        ")",
        "[",
        "]",
        " ",
    ),
    *("\u202e", "\x1b[31m", "😀" * 140, "x" * 300),
]
texts = st.lists(st.sampled_from(TRAPS) | st.text(max_size=6), max_size=5).map("".join)
tests = st.builds(TestId, texts, texts.filter(str.strip)).map(TestId.without_secrets)  # as they are stored


def opened(names, message="boom", job="test"):
    """The actions for tests that each flaked three times on Linux."""
    timeline, histories = Timeline(POLICY), {test: History() for test in names}
    for number in range(3):
        at = NOW - timedelta(hours=3 - number)
        run = Run(number, "ci.yml", Trigger.PUSH, "main", f"sha{number}", at)
        reading = Reading(ran=10_000, platforms=("linux",))
        position = timeline.add(Job(run, 1, job, at, at, url="https://ci.example/1", reading=reading))
        for history in histories.values():
            history.record(position, Result(passes=1, failures=1, message=message))
    return decide(Evidence(timeline, histories, test_count=10_000), [], POLICY, NOW).actions


def on_github(text):
    assert len(text.title.encode("utf-16-le")) <= 2 * 256
    assert len(text.body.encode("utf-16-le")) <= 2 * 65_536
    return RawIssue(1, "", text.title.strip(), text.body, text.labels, "bot", True, False, NOW, NOW)


def assert_only_text(body):
    assert TOKEN not in body
    assert body.count("<!-- flakewarden:v") == 1
    tokens = MarkdownIt("commonmark").enable("table").parse(body)
    assert tokens[-1].content.startswith("<!-- flakewarden:v1 "), "a block was left open"
    inline = [child for token in tokens for child in token.children or ()]
    assert not re.search(r"@\w|#\d|GH-\d|://", " ".join(it.content for it in inline if it.type == "text"))
    assert {it.attrs["href"] for it in inline if it.type == "link_open"} <= {"https://ci.example/1"}
    html = [it.content for it in (*tokens, *inline) if it.type in ("html_block", "html_inline", "image")]
    assert all(re.match(r"<!-- flakewarden|</?details>", text) for text in html)


@given(tests, texts, texts)
@example(TestId("", "MULTIPLE"), "", "")
@example(TestId("suite", "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(5000))), "x" * 100_000, "")
@settings(max_examples=150)
def test_any_name_survives_the_trip_through_an_issue(test, message, job):
    (action,) = opened([test], message, job)
    raw = on_github(write_issue(action, None, POLICY))
    issue = read_issue(raw, POLICY.platforms)
    assert is_ours(raw.title)
    assert (issue.entries, issue.marker, issue.job) == (action.after.entries, action.after.marker, None)
    assert issue.digest == issue.marker.seen
    assert TOKEN not in raw.title
    assert len(re.findall(r"(?im)^\W*platforms:", raw.body)) == 1
    assert_only_text(raw.body)


functions = st.lists(
    texts.filter(str.strip), min_size=5, max_size=7, unique_by=lambda it: it.partition("[")[0]
)


@given(texts, functions, texts)
@example("", ["a", "b", "c", "d", "e"], "")
@settings(max_examples=40)
def test_any_names_survive_the_trip_through_a_group(suite, names, trace):
    tests = [TestId(suite, name).without_secrets() for name in names]
    (action,) = opened(tests, f"ConnectionError: the cache refused\n{trace}")
    raw = on_github(write_issue(action, None, POLICY))
    issue = read_issue(raw, POLICY.platforms)
    assert (issue.entries, issue.marker) == (action.after.entries, action.after.marker)
    assert_only_text(raw.body)


def test_many_long_names_are_split_over_issues_that_fit():
    names = {
        TestId("suite", f"test_{n}[{'-'.join(str(n * m * 7919) for m in range(60))}]") for n in range(1, 300)
    }
    issues = [read_issue(on_github(write_issue(it, None, POLICY)), POLICY.platforms) for it in opened(names)]
    assert {entry.test for issue in issues for entry in issue.entries} == names


def test_a_body_does_not_grow_however_long_the_trace_or_often_it_is_updated():
    (action,) = opened([TestId("suite", "test")], "Traceback\n" + "a line of the trace\n" * 5000)
    first = raw = on_github(write_issue(action, None, POLICY))
    for _ in range(3):
        raw = on_github(write_issue(replace(action, before=action.after), raw, POLICY))
    assert raw.body == first.body
    assert len(raw.body) < 6000


@given(texts, texts)
@settings(max_examples=100)
def test_a_persons_text_is_kept_whatever_it_holds(above, below):
    (action,) = opened([TestId("suite", "test")])
    raw = on_github(write_issue(action, None, POLICY))
    above, below = (text.replace("flakewarden", "") for text in (above, below))
    edited = replace(raw, body=f"{above}\n{raw.body}{below}")
    body = write_issue(replace(action, before=action.after), edited, POLICY).body
    assert body.startswith(above)
    assert body.endswith(below)
