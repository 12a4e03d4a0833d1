"""Playwright's JSON. Tests get the names and scopes of its JUnit report."""

import re
from collections.abc import Iterator
from dataclasses import replace

from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.reports import limits
from flakewarden.reports.jsonstream import JsonStream, Record, list_in, text_in, text_of
from flakewarden.reports.limits import Unreadable
from flakewarden.runners import playwright
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings
from flakewarden.runners.playwright.dialect import BETWEEN_TITLES
from flakewarden.runners.text import failure
from flakewarden_shared.scopes import nested

_FORMAT = re.compile(r'\s*\{\s*"config"\s*:\s*\{(?=.*?"rootDir")(?=.*?"(?:forbidOnly|projects)")', re.DOTALL)


def recognises(head: str) -> bool:
    return _FORMAT.match(head) is not None


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(JsonStream(texts), findings).read()


class _Reader:
    def __init__(self, document: JsonStream, findings: Findings) -> None:
        self._document, self._findings = document, findings
        self._batches: dict[str, Batch] = {}  # by project
        self._names_projects = False

    def read(self) -> None:
        try:
            for field in self._document.fields():
                if field == "suites":
                    self._read_suites([])
                else:
                    self._note(field, self._document.value())
        finally:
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
                self._findings.started = started[: limits.MAX_DATE_CHARS]
            case "errors", [dict(error), *_]:
                self._batch("").add(("", ""), replace(_failure(error), doubt=Doubt.PSEUDO_TEST))

    def _read_suites(self, outer_titles: list[str]) -> None:
        """The outermost suites are files."""
        if len(outer_titles) > limits.MAX_XML_DEPTH:
            raise Unreadable(f"passes the limit of {limits.MAX_XML_DEPTH} suites inside one another")
        document = self._document
        for _ in document.items():
            titles = list(outer_titles)
            for field in document.fields():
                if field == "title":
                    titles = [*outer_titles, text_of(document.value())]
                elif field in ("suites", "specs") and titles == outer_titles:
                    raise Unreadable(
                        "has a suite whose title does not come first. Upload it as it was written"
                    )
                elif field == "suites":
                    self._read_suites(titles)
                elif field == "specs":
                    for spec in document.records():
                        self._add(spec, titles[0], titles[1:])
                else:
                    document.value()

    def _add(self, spec: Record, file: str, groups: list[str]) -> None:
        title = BETWEEN_TITLES.join(filter(None, [*groups, text_in(spec, "title")])).strip()
        for test in list_in(spec, "tests", dict):
            project = text_in(test, "projectName")
            name = f"[{project}] {title}" if project and self._names_projects else title
            if test.get("status") == "skipped" and test.get("expectedStatus", "skipped") != "skipped":
                self._findings.crash = self._findings.crash or f"{name} never ran"
            self._batch(project).add((file, name), _result(test))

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
    tries = [_failure(attempt.get("error")) for attempt in failed or [{}]]
    return replace(add_up(tries, one_test=True), passes=int(status == "flaky"))


def _failure(error: object) -> Result:
    told = error if isinstance(error, dict) else {}
    return failure(text_in(told, "message") or text_in(told, "value"), text_in(told, "stack"))
