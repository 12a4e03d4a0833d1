"""testng-results.xml. Unlike TestNG's JUnit XML, it tells a try that was repeated from a skip."""

from collections.abc import Iterator
from dataclasses import replace

from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.reports.xmltree import Element, ElementReader
from flakewarden.runners import maven
from flakewarden.runners.entries import PASS, SKIP, Findings, Key

_UNFAILED = {"PASS": PASS, "SKIP": SKIP}


def read(texts: Iterator[str], findings: Findings) -> None:
    findings.has_junit_copies = True
    _Reader(findings).read(texts)


class _Reader(ElementReader):
    dialect = maven.RUNNER.dialect
    error_tag = "exception"
    text_tags = ("full-stacktrace",)

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        # The entries of the open class. Two that start in one second come in either order.
        self._retried: dict[Key, list[Result]] = {}
        self._last_tries: list[tuple[Key, Result]] = []

    def _closed(self, element: Element) -> None:
        if element.tag == "test-method":
            self._add(element)
        elif element.tag == "class":
            self._close_class()
        elif element.tag == "suite":
            self._findings.note_start(element["started-at"])

    def _add(self, method: Element) -> None:
        key, budget = (self._around("class")["name"], method["name"]), self._findings.budget
        unfailed = _UNFAILED.get(method["status"])
        if method["is-config"] == "true":
            if not unfailed:
                self._batch.add(key, method.as_failure(Doubt.PSEUDO_TEST))
            return
        budget.spend_entry(key)
        if method["retried"] == "true":
            self._retried.setdefault(key, []).append(budget.afford(method.as_failure()))
        else:
            self._last_tries.append((key, unfailed or budget.afford(method.as_failure())))

    def _close_class(self) -> None:
        last_tries, retried = self._last_tries, self._retried
        self._last_tries, self._retried = [], {}
        joined: dict[Key, list[Result]] = {key: [] for key in retried}
        for key, result in last_tries:
            joined.setdefault(key, []).append(result)
        for key, rows in joined.items():
            result = add_up(rows, one_test=False) if rows else Result()
            if key in retried:
                result = add_up([*retried[key], result], one_test=True)
                if not any(row.failures for row in rows):
                    result = replace(result, doubt=None)  # whichever row of data was retried, it passed
            self._batch.add(key, result)

    def _finish(self) -> None:
        try:
            self._close_class()
        finally:
            super()._finish()
