"""The XML of xUnit.net 2 and 3."""

from collections.abc import Iterator

from flakewarden.model.results import Doubt
from flakewarden.reports.xmltree import Element, ElementReader
from flakewarden.runners import dotnet
from flakewarden.runners.entries import PASS, SKIP, Findings

_UNFAILED = {"Pass": PASS, "Skip": SKIP, "NotRun": SKIP}


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(findings).read(texts)


class _Reader(ElementReader):
    dialect = dotnet.RUNNER.dialect

    def _closed(self, element: Element) -> None:
        if element.tag == "test":
            key = (element["type"], element["name"].removeprefix(f"{element['type']}."))
            self._batch.add(key, _UNFAILED.get(element["result"]) or element.as_failure())
        elif element.tag == "error":  # of a clean-up, or of the runner
            self._batch.add((element["name"], element["type"]), element.as_failure(Doubt.PSEUDO_TEST))
        elif element.tag == "assembly":
            self._findings.note_start(f"{element['run-date']} {element['run-time']}")
        elif element.tag == "assemblies" and not (self._findings.started or self._batch.tests):
            self._findings.crash = "no assembly ran to its end"
