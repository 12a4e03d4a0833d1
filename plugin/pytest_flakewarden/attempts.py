"""Watches every attempt at a test, and mutes those of a muted one.

Reports are watched as they are made, since retry plugins withhold or relabel them before they are logged.
"""

from __future__ import annotations

import copy
from collections.abc import Generator

import pytest

from pytest_flakewarden.record import RECORD, RunRecord
from pytest_flakewarden.shared_fixtures import raised_by_shared_fixture, sign_own_finalizers

# A test with this in its stash is given each failure as it was before it was muted.
MUTED_FAILURES = pytest.StashKey[list[pytest.TestReport]]()


class AttemptRecorder:
    def __init__(self, *, fixtures_are_shared: bool) -> None:
        self._fixtures_are_shared = fixtures_are_shared
        # Attempts under way that had a failure or a skip. Mostly empty, which keeps a clean pass cheap.
        self._outcomes: dict[pytest.Item, str] = {}
        # The last attempt that needed no record, in case its test runs again, as under `flaky`'s min_passes.
        self._last_plain: tuple[pytest.Item, str] | None = None

    # Outermost, so that xfail marks and unittest have had their say.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self._outcomes or report.outcome != "passed":
            self._note(item, report, call)
        if call.when == "teardown":
            self._end_attempt(item, report)
        elif RECORD in item.stash:
            sign_own_finalizers(item)
        return report

    def outcome_so_far(self, item: pytest.Item) -> str:
        return self._outcomes.get(item, "passed")

    def _note(self, item: pytest.Item, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        if report.failed:
            self._outcomes[item] = "failed"
            self._fail(item, report, call)
        elif call.when != "teardown" and self._outcomes.get(item) != "failed":
            # Subtests report before their parent, whose pass outweighs their skips but not their failures.
            self._outcomes[item] = report.outcome

    def _fail(self, item: pytest.Item, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        record = self._record(item)
        muted = record.action == "mute"
        if muted and self._fixtures_are_shared and call.excinfo:
            muted = not raised_by_shared_fixture(item, call.excinfo.value)
        failure = _with_source(item, report, call)
        record.note_failure(failure, muted=muted)
        if muted:
            item.stash.get(MUTED_FAILURES, []).append(failure)
            # An expected failure, not a pass: pytest would go on to call a test whose set-up "passed".
            report.outcome = "skipped"
            report.wasxfail = f"muted by flakewarden: {record.url}"

    def _end_attempt(self, item: pytest.Item, teardown: pytest.TestReport) -> None:
        outcome = self._outcomes.pop(item, "passed") if self._outcomes else "passed"
        if RECORD in item.stash or (self._last_plain and self._last_plain[0] is item):
            record = self._record(item)
            record.attempts.append(outcome)
            # Whether a retry follows is not known yet, so every teardown carries all attempts so far.
            record.attach_to(teardown)
        else:
            self._last_plain = item, outcome

    def _record(self, item: pytest.Item) -> RunRecord:
        if RECORD not in item.stash:
            earlier = [self._last_plain[1]] if self._last_plain and self._last_plain[0] is item else []
            item.stash[RECORD] = RunRecord(item.nodeid, attempts=earlier)
        return item.stash[RECORD]


def _with_source(
    item: pytest.Item, report: pytest.TestReport, call: pytest.CallInfo[None]
) -> pytest.TestReport:
    """A copy. `--tb=line` and `--tb=no` leave out the failing line, which is part of a failure's shape."""
    failure = copy.copy(report)
    trace = getattr(report.longrepr, "reprtraceback", None)
    if call.excinfo and trace and trace.style in ("line", "no"):
        failure.longrepr = item._repr_failure_py(call.excinfo, style="short")
    return failure
