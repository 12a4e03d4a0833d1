"""Failures as JavaScript's runners print them, and which of them a run's summary bears out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent

from flakewarden.model.logs import LoggedRun
from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.runners import text
from flakewarden.runners.entries import Key
from flakewarden_shared.traces import FRAME

_SOURCE_LINE = re.compile(r" *+>? *+\d*+ ?\|")
_ERROR_TYPE = re.compile(r"^\w*(?:Error|Exception)(?: \[\w+\])?: ")
_MAX_TEXT_CHARS = 4 * text.MAX_MESSAGE_CHARS


@dataclass
class PrintedFailure:
    """A heading and the text under it. A test that throws twice has two."""

    test: Key
    well_formed: bool = False  # it stands just as the runner prints it, which an imitation seldom does
    lines: list[str] = field(default_factory=list)
    _size: int = 0

    def add(self, line: str) -> None:
        # The frames are part of its shape, however long a diff comes before them.
        if self._size < _MAX_TEXT_CHARS or (self._size < 2 * _MAX_TEXT_CHARS and FRAME.match(line)):
            self.lines.append(line)
            self._size += len(line) + 1

    def add_unless_source(self, line: str) -> None:
        """For a runner whose report has no excerpt of the source."""
        if not _SOURCE_LINE.match(line):
            self.add(line)

    @property
    def result(self) -> Result:
        return text.failure("", dedent("\n".join(self.lines)))

    @property
    def result_without_type(self) -> Result:
        """For a runner whose report gives the error's bare message."""
        trace = dedent("\n".join(self.lines)).strip()
        return text.failure("", _ERROR_TYPE.sub("", trace))


def joined(failures: Sequence[PrintedFailure]) -> Result:
    """The failures of one test, with the shape of each."""
    return add_up([failure.result for failure in failures], one_test=True)


def add_failures(run: LoggedRun, printed: Sequence[PrintedFailure], counted: int | None) -> int:
    """Name those that the summary's count bears out, and return how many failed tests they stand for."""
    if counted is None or not _count_tests(printed) <= counted <= len(printed):
        printed = [failure for failure in printed if failure.well_formed]
    if counted is not None and _count_tests(printed) > counted:
        if counted:
            run.problem = f"it counts {counted} failed, but names {_count_tests(printed)}"
        return 0

    by_test: dict[Key, list[PrintedFailure]] = {}
    for failure in printed:
        by_test.setdefault(failure.test, []).append(failure)
    has_namesakes = counted is not None and len(by_test) < counted <= len(printed)
    for test, failures in by_test.items():
        doubt = Doubt.SHARED_TITLE if has_namesakes and len(failures) > 1 else None
        run.add(test, replace(joined(failures), failures=1, doubt=doubt))
    return counted if counted and has_namesakes else len(by_test)


def add_outside_tests(run: LoggedRun, failure: PrintedFailure) -> None:
    """A file or a hook failed. The tests that this kept from running may not be counted anywhere."""
    run.tests[failure.test] = replace(failure.result, doubt=Doubt.PSEUDO_TEST)
    run.deselected = run.deselected or not run.suites


def _count_tests(printed: Sequence[PrintedFailure]) -> int:
    return len({failure.test for failure in printed})
