"""For XML formats in which an element's attributes, and a few texts inside it, tell all of a test."""

from abc import abstractmethod
from dataclasses import dataclass, replace

from flakewarden.model.results import Doubt, Result
from flakewarden.reports import limits
from flakewarden.reports.xmlstream import XmlReader, too_deep
from flakewarden.runners.dialect import Dialect
from flakewarden.runners.entries import Findings
from flakewarden.runners.text import ClippedText, failure


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    error: ClippedText | None = None

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def as_failure(self, doubt: Doubt | None = None) -> Result:
        return replace(failure("", str(self.error or "")), doubt=doubt)


class ElementReader(XmlReader):
    """Holds only the open elements."""

    dialect: Dialect
    error_tag = "failure"
    text_tags: tuple[str, ...] = ("message", "stack-trace")  # inside that one

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._open: list[Element] = []
        self._batch = findings.new_batch(self.dialect)
        self._batch.scope = findings.folder

    @abstractmethod
    def _closed(self, element: Element) -> None: ...

    def _around(self, tag: str) -> Element:
        return next((outer for outer in reversed(self._open) if outer.tag == tag), Element(tag, {}))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= limits.MAX_XML_DEPTH:
            raise too_deep()
        if tag in self.text_tags and len(self._open) > 1 and self._open[-1].tag == self.error_tag:
            owner = self._open[-2]
            owner.error = owner.error or ClippedText()
            owner.error.add("\n")
            self._parser.CharacterDataHandler = owner.error.add
        self._open.append(Element(tag, attributes))

    def _end(self, tag: str) -> None:
        self._parser.CharacterDataHandler = None
        if not self._open:
            return  # the element that the stream puts around the file
        self._closed(self._open.pop())
        if len(self._open) == 1:
            self._root_closed()

    def _finish(self) -> None:
        self._batch.settle(one_test=False)
