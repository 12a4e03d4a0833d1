"""The plugin's section in pytest's terminal summary."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_flakewarden.plan import ACTIONS
from pytest_flakewarden.record import RunRecord

MAX_TESTS = 20  # of each kind, unless pytest is verbose

_HEADINGS = {
    "enforce": "run for real, as this pull request closes the issue",
    "skip": "skipped",
    "mute": "muted",
}


def summarize(records: list[RunRecord], *, repeat: int | None, verbose: bool) -> Iterator[str]:
    headings = _HEADINGS | {"mute": f"rerun {repeat} times"} if repeat else _HEADINGS
    for action in ACTIONS:
        tests = [record for record in records if record.action == action]
        if not tests:
            continue
        # Failures first, so that the limit does not cut them off.
        tests.sort(key=lambda test: (not test.real_failure, not test.failure, test.node_id))
        shown = tests if verbose else tests[:MAX_TESTS]
        yield f"{len(tests)} {headings[action]}:"
        for test in shown:
            yield f"  {test.node_id}{_result(test)}  {test.url}".rstrip()
        if len(shown) < len(tests):
            yield f"  and {len(tests) - len(shown)} more (-v lists them)"
        if action == "enforce" and any(test.real_failure for test in tests):
            yield 'To fix only some tests of a group, name them beside the issue: "Fixes #12 for test_read".'


def _result(test: RunRecord) -> str:
    if test.action == "skip":
        return ""
    if len(test.attempts) == 1:
        result = test.attempts[0]
    else:
        result = ", ".join(f"{test.attempts.count(kind)} {kind}" for kind in sorted(set(test.attempts)))
    if test.objection:
        result += f"; it fails the job, as it {test.objection}"
    elif test.action == "mute" and test.real_failure:
        result += "; a shared fixture's error is never muted"
    return f" ({result})"
