"""JUnit XML: suites and their testcases, streamed. `testcase` says what the children of one mean."""

from collections.abc import Iterator

from flakewarden.reports import limits
from flakewarden.reports.suite import Suite
from flakewarden.reports.testcase import (
    FAILURE_TAGS,
    JUnitCase,
    has_telling_status,
    is_plain_skip,
    is_telling,
)
from flakewarden.reports.xmlstream import XmlReader, too_deep
from flakewarden.runners.entries import PASS, SKIP, Findings, Key
from flakewarden.runners.text import ClippedText, WatchedText

_OUTPUT_TAGS = ("system-out", "system-err")
_MAX_REASON_CHARS = 300
_MAX_CHILDREN_NOTED = 1000


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(findings).read(texts)


class _Reader(XmlReader):
    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._suites: list[Suite] = []
        self._depth = 0
        self._unaccounted = False  # the last suite to open counts failures, and has shown no entry yet
        # The open testcase. It gets a JUnitCase only when it shows itself to be more than a pass or a skip.
        self._attributes: dict[str, str] | None = None
        self._case_depth = 0
        self._case: JUnitCase | None = None
        self._skip: dict[str, str] | None = None
        self._children: set[str] = set()  # noted only for a dialect that lists unrun tests
        self._untimed: list[tuple[Suite, Key, set[str]]] = []  # such a dialect's, with their children
        # Those four, for each testcase that holds the open one.
        self._outer_cases: list[tuple[dict[str, str], int, JUnitCase | None, dict[str, str] | None]] = []
        # Text is heard only inside the element at this depth, so captured output costs no memory.
        self._listening_depth = 0
        self._heard = ClippedText()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.MAX_XML_DEPTH:
            raise too_deep()
        if self._attributes is not None:
            self._start_in_case(tag, attributes, self._attributes)
        elif tag == "testcase" and self._suites:
            self._attributes, self._case_depth = attributes, self._depth
        elif tag in ("testsuite", "testsuites"):
            self._open_suite(tag, attributes)
        elif self._suites:
            self._start_in_suite(tag, attributes, self._suites[-1])

    def _end(self, tag: str) -> None:
        if self._depth == self._listening_depth:
            self._stop_listening()
        if self._attributes is None:
            if tag in ("testsuite", "testsuites"):
                self._close_suite(whole=True)
        elif self._depth == self._case_depth:
            self._close_case(self._attributes)
        self._depth -= 1

    def _open_suite(self, tag: str, attributes: dict[str, str]) -> None:
        self._findings.budget.spend_name("".join(attributes.values()))
        outer = self._suites[-1] if self._suites else None
        self._suites.append(Suite(tag, attributes, outer, self._findings))
        self._unaccounted = any(attributes.get(name, "").strip("0") for name in ("failures", "errors"))
        self._findings.note_start(attributes.get("timestamp", ""))

    def _start_in_suite(self, tag: str, attributes: dict[str, str], suite: Suite) -> None:
        if tag == "property":
            self._suite_property(suite, attributes.get("name", ""), attributes.get("value", ""))
        elif tag in ("failure", "error"):
            # A failure outside any test belongs to a nameless one, which is a pseudo-test.
            self._attributes, self._case_depth = {"name": ""}, self._depth
            self._start_in_case(tag, attributes, self._attributes)
        elif tag in _OUTPUT_TAGS and suite.watched_test:
            self._listen(self._output_of(suite.watched_test))  # go-junit-report leaves a panic here
        if not attributes.get("name", "").startswith("flakewarden."):  # ours say nothing of the runner
            suite.note_child(tag)

    def _suite_property(self, suite: Suite, name: str, value: str) -> None:
        self._findings.budget.spend_name(name + value if name.startswith("flakewarden.") else name)
        suite.note_property(name)
        match name:
            case "flakewarden.mode" if value == "rerun-disabled":
                self._findings.rerun_disabled = True
            case "flakewarden.incomplete" if value not in ("", "false"):
                reason = "the run stopped early" if value == "true" else value
                self._findings.crash = reason[:_MAX_REASON_CHARS]
            case "flakewarden.final":
                suite.batch.is_final = value == "true"
            case "flakewarden.runner":
                suite.note_runner(value)
            case "flakewarden.scope":
                suite.folder = value.strip()
            case "flakewarden.platforms":
                self._findings.platforms.update(filter(None, map(str.strip, value.split(","))))
            case "flakewarden.job_id" if value.isdecimal() and len(value) <= 18:
                self._findings.job_ids.add(int(value))

    def _close_suite(self, *, whole: bool) -> None:
        suite = self._suites.pop()
        suite.settle(whole=whole)
        if suite.batch.tests:
            self._findings.batches.append(suite.batch)
        elif self._unaccounted and whole:
            self._findings.crash = "a suite failed with no test in it"
        self._unaccounted = False
        if whole and not self._suites:
            self._root_closed()

    def _finish(self) -> None:
        while self._suites:
            self._close_suite(whole=False)
        for suite, key, children in self._untimed:
            suite.check_ran(key, children)

    def _start_in_case(self, tag: str, attributes: dict[str, str], testcase: dict[str, str]) -> None:
        if self._suites[-1].early_dialect.lists_unrun_tests and len(self._children) < _MAX_CHILDREN_NOTED:
            self._children.add(attributes.get("name", tag))
        if tag == "skipped":
            self._skip = attributes
        elif tag in _OUTPUT_TAGS:
            self._stop_listening()  # Surefire puts an attempt's output inside its failure
        elif tag == "testcase":
            self._outer_cases.append((testcase, self._case_depth, self._case, self._skip))
            self._attributes, self._case_depth, self._case, self._skip = attributes, self._depth, None, None
        elif is_telling(tag, attributes):
            case = self._case = self._case or JUnitCase(testcase)
            if tag in FAILURE_TAGS:
                case.trace = self._output_of(testcase.get("name", ""))
                self._listen(case.trace)
            case.add_child(tag, attributes)

    def _output_of(self, name: str) -> ClippedText:
        return self._suites[-1].early_dialect.watch(name) or ClippedText()

    def _listen(self, excerpt: ClippedText) -> None:
        self._heard, self._listening_depth = excerpt, self._depth
        self._parser.CharacterDataHandler = excerpt.add

    def _stop_listening(self) -> None:
        self._listening_depth = 0
        self._parser.CharacterDataHandler = None
        if isinstance(self._heard, WatchedText) and self._heard.crash:
            self._findings.crash = self._heard.crash

    def _close_case(self, attributes: dict[str, str]) -> None:
        suite, case, skip = self._suites[-1], self._case, self._skip
        if self._outer_cases:
            self._attributes, self._case_depth, self._case, self._skip = self._outer_cases.pop()
        else:
            self._attributes = self._case = self._skip = None
        name = attributes.get("name")
        key = (attributes.get("classname", "").strip() or suite.name, name.strip() if name else "")
        has_status = "status" in attributes or "result" in attributes or "flaky" in attributes
        if case or (has_status and has_telling_status(attributes)) or (skip and not is_plain_skip(skip)):
            case = case or JUnitCase(attributes)
            case.skip = skip
            self._add(suite, key, case, attributes)
        elif skip is not None:
            suite.batch.add(key, SKIP)
        elif name is None and suite.early_dialect.blank_entry_crash:
            self._findings.crash = suite.early_dialect.blank_entry_crash
        else:
            suite.batch.add(key, PASS)
        if suite.early_dialect.lists_unrun_tests:
            time = attributes.get("time")
            if case is None and (time == "0" or (time is None and skip is not None)):
                self._untimed.append((suite, key, self._children))
            self._children = set()

    def _add(self, suite: Suite, key: Key, case: JUnitCase, attributes: dict[str, str]) -> None:
        name, dialect = key[1], suite.early_dialect
        if isinstance(case.trace, WatchedText):
            suite.watched_test = name
            case.crashed |= bool(case.trace.crash)
        if case.failure is not None and dialect.never_ended(attributes, case.failure):
            case.crashed = True
            if not dialect.isolates_tests:
                self._findings.crash = f"{name} never ended"
        suite.add(key, case)
