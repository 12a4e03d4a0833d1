"""The XML of NUnit 2 and 3."""

from collections.abc import Iterator
from itertools import chain

from flakewarden.model.results import Doubt, Result
from flakewarden.reports.xmltree import Element, ElementReader
from flakewarden.runners import dotnet
from flakewarden.runners.entries import PASS, SKIP, Findings, Key

_PASSED = ("Passed", "Success", "Warning")
_SKIPPED = ("Skipped", "Ignored", "Inconclusive")


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(findings).read(texts)


class _Reader(ElementReader):
    dialect = dotnet.RUNNER.dialect

    def _closed(self, element: Element) -> None:
        if "Cancelled" in (element["label"], element["result"]):
            self._findings.crash = "the run was cancelled"
        if element.tag == "test-case":
            self._batch.add(_key(element), _result(element))
        elif element.tag == "test-suite" and _failed_after_or_without_tests(element):
            self._batch.add((element["fullname"], ""), element.as_failure(Doubt.PSEUDO_TEST))
        elif element.tag == "test-run":
            self._findings.note_start(element["start-time"])
            if element["result"] == "Failed" and not self._has_failure():
                self._findings.crash = "the run failed with no failed test"

    def _has_failure(self) -> bool:
        entries = chain(self._batch.tests.values(), *self._batch.repeats.values())
        return any(entry.failures for entry in entries)


def _failed_after_or_without_tests(suite: Element) -> bool:
    """A failed set-up shows in each of the suite's tests."""
    return suite["result"] == "Failed" and (suite["site"] == "TearDown" or suite["testcasecount"] == "0")


def _key(case: Element) -> Key:
    """The whole name has a fixture's arguments, which `classname` lacks."""
    name, whole = case["name"], case["fullname"]
    if whole.endswith(f".{name}"):
        return whole.removesuffix(f".{name}"), name
    if whole or case["classname"]:
        return case["classname"], name
    fixture = name.partition("(")[0].rpartition(".")[0]  # NUnit 2 gives only the whole name
    return fixture, name.removeprefix(f"{fixture}.")


def _result(case: Element) -> Result:
    outcome = case["result"]
    if outcome in _SKIPPED or (not outcome and case["executed"] == "False"):
        return SKIP
    if outcome in _PASSED or (not outcome and case["success"] == "True"):
        return PASS
    return case.as_failure(Doubt.PSEUDO_TEST if case["site"] == "Parent" else None)
