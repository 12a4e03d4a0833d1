"""Playwright's JSON. Tests get the names and scopes of its JUnit report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.reports import limits
from flakewarden.reports.jsonstream import JsonStream, Record, list_in, text_in, text_of
from flakewarden.reports.limits import Unreadable
from flakewarden.runners import playwright
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings
from flakewarden.runners.playwright.dialect import BETWEEN_TITLES
from flakewarden.runners.text import failure
from flakewarden_shared.scopes import nested

_FORMAT = re.compile(
    r'\s*\{\s*"(?:config|suites|errors|stats)"'
    r'(?:(?=.*?"rootDir")(?=.*?"(?:forbidOnly|projects)")|(?=.*?"specs")(?=.*?"expectedStatus"))',
    re.DOTALL,
)


def recognises(head: str) -> bool:
    return _FORMAT.match(head) is not None


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(JsonStream(texts), findings).read()


@dataclass
class _Suite:
    title: str = ""


@dataclass(frozen=True, slots=True)
class _Test:
    suites: tuple[_Suite, ...]  # the outermost is its file
    title: str
    project: str
    result: Result
    never_ran: bool


class _Reader:
    """Tests are named last, as a tool that rewrites the file may put titles and settings after them."""

    def __init__(self, document: JsonStream, findings: Findings) -> None:
        self._document, self._findings = document, findings
        self._batches: dict[str, Batch] = {}  # by project
        self._names_projects = False
        self._tests: list[_Test] = []

    def read(self) -> None:
        try:
            for field in self._document.fields():
                if field == "suites":
                    self._read_suites(())
                else:
                    self._note(field, self._document.value())
        finally:
            for test in self._tests:
                self._name(test)
            for batch in self._batches.values():
                batch.settle(one_test=False)

    def _note(self, field: object, value: object) -> None:
        match field, value:
            case "config", {"reporter": list(reporters)}:
                for reporter in reporters:
                    match reporter:
                        case ["junit", {"includeProjectInTestName": True}]:
                            self._names_projects = True
            case "stats", {"startTime": str(started)}:
                self._findings.note_start(started)
            case "errors", [dict(error), *_]:
                self._batch("").add(("", ""), replace(_failure(error), doubt=Doubt.PSEUDO_TEST))

    def _read_suites(self, outer: tuple[_Suite, ...]) -> None:
        if len(outer) > limits.MAX_XML_DEPTH:
            raise Unreadable(f"passes the limit of {limits.MAX_XML_DEPTH} suites inside one another")
        document = self._document
        for _ in document.items():
            suites = (*outer, _Suite())
            for field in document.fields():
                if field == "title":
                    suites[-1].title = text_of(document.value())
                    self._findings.budget.spend_name(suites[-1].title)
                elif field == "suites":
                    self._read_suites(suites)
                elif field == "specs":
                    for spec in document.records():
                        self._add(spec, suites)
                else:
                    document.value()

    def _add(self, spec: Record, suites: tuple[_Suite, ...]) -> None:
        budget, title = self._findings.budget, text_in(spec, "title")
        for test in list_in(spec, "tests", dict):
            project, result = text_in(test, "projectName"), _result(test)
            budget.spend_entry((project, title))
            kept = budget.afford(result) if result.failures else result
            never_ran = result is SKIP and test.get("expectedStatus", "skipped") != "skipped"
            self._tests.append(_Test(suites, title, project, kept, never_ran))

    def _name(self, test: _Test) -> None:
        file, *groups = (suite.title for suite in test.suites)
        if not file:  # the report was cut before it
            return
        title = BETWEEN_TITLES.join(filter(None, [*groups, test.title])).strip()
        name = f"[{test.project}] {title}" if test.project and self._names_projects else title
        if test.never_ran:
            self._findings.crash = self._findings.crash or f"{name} never ran"
        self._findings.budget.spend_name(file + name)
        self._batch(test.project).put((file, name), test.result)

    def _batch(self, project: str) -> Batch:
        if project not in self._batches:
            self._findings.budget.spend_name(project)
            self._batches[project] = self._findings.new_batch(playwright.RUNNER.dialect)
            self._batches[project].scope = nested(self._findings.folder, project)[: limits.MAX_SCOPE_CHARS]
        return self._batches[project]


def _result(test: Record) -> Result:
    """The status is against what was expected, so a `test.fail()` that fails has passed."""
    status = text_in(test, "status")
    if status in ("expected", "skipped"):
        return PASS if status == "expected" else SKIP
    if status not in ("flaky", "unexpected"):
        raise Unreadable(f"has a test with the unknown status {status[:40]!r}")
    harmless = (test.get("expectedStatus", "passed"), "skipped", "interrupted")
    failed = [attempt for attempt in list_in(test, "results", dict) if attempt.get("status") not in harmless]
    tries = [_failed_try(attempt) for attempt in failed or [{}]]
    return replace(add_up(tries, one_test=True), passes=int(status == "flaky"))


def _failed_try(attempt: Record) -> Result:
    """After a timeout, it is a second error that says what the test was waiting for."""
    if len(errors := list_in(attempt, "errors", dict)) > 1:
        return failure("", "\n\n".join(text_in(error, "message") for error in errors))
    return _failure(attempt.get("error"))


def _failure(error: object) -> Result:
    told = error if isinstance(error, dict) else {}
    return failure(text_in(told, "message") or text_in(told, "value"), text_in(told, "stack"))
