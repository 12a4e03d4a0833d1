"""Feeds expat the XML that runners really write, in flat memory."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from html.entities import name2codepoint
from itertools import chain
from xml.parsers import expat

from flakewarden.reports import limits
from flakewarden.reports.limits import Unreadable, check_item_size
from flakewarden.runners.entries import Findings
from flakewarden.runners.text import stand_in, storable

_PROLOG = re.compile(
    r"(?P<banner> [^<]* \n )?"  # as `npm test > junit.xml` leaves
    r"(?: \s | <\?.*?\?> | <!--.*?--> | <!DOCTYPE [^\[>]* (?: \[.*?\] \s* )? > )*+"
    r"(?= < (?P<root> [^\W\d][\w:.-]* ) [\s/>] )",
    re.VERBOSE | re.DOTALL,
)
_LEGAL_BYTES = b"\t\n\r" + bytes(range(0x20, 0x100))
# The lookahead spares us a call for each line break and quote, which fill most traces.
_REFERENCE = re.compile(r"&#(?!10;|xA;|3[49];)(?:x([0-9a-fA-F]{1,8})|([0-9]{1,10}));")
_LONGEST_MARK = 40  # of `&#27;` and `</testsuite`, which must not be split
_ENTITY = re.compile(r"&(?!#|lt;|gt;|amp;|quot;|apos;)")
_ATTRIBUTE = re.compile(rb"""=\s*(?:"[^"<]*"|'[^'<]*')\s""")
_HTML_ENTITIES = "".join(
    f'<!ENTITY {name} "&#{code};">' for name, code in name2codepoint.items() if code > 127
)


def root_of(head: str, *, named_xml: bool) -> str | None:
    """Only a file that is named as XML may start with other text: a log that quotes a report is none."""
    prolog = _PROLOG.match(head)
    if prolog and (named_xml or not (prolog["banner"] or "").strip()):
        return _without_prefix(prolog["root"])
    return None


def too_deep() -> Unreadable:
    return Unreadable(f"passes the limit of {limits.MAX_XML_DEPTH} XML elements inside one another")


class XmlReader(ABC):
    """Reads one file. expat calls `_start` and `_end` directly, as a call between would slow every test."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._parser = expat.ParserCreate("utf-8", intern=None)  # sharing names costs more than it saves
        self._parser.buffer_text = True
        self._root_closed_at = -1

    @abstractmethod
    def _start(self, tag: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def _end(self, tag: str) -> None:
        """Calls `_root_closed` at the end of a report."""

    @abstractmethod
    def _finish(self) -> None:
        """Hand over what has been read, whether or not the file was whole."""

    def _root_closed(self) -> None:
        self._root_closed_at = self._parser.CurrentByteIndex

    def read(self, texts: Iterator[str]) -> None:
        """`root_of` must have found the root in the first piece."""
        head, parser = next(texts), self._parser
        prolog = _PROLOG.match(head)
        assert prolog
        if ":" in prolog["root"]:
            parser.StartElementHandler = lambda tag, attributes: self._start(_without_prefix(tag), attributes)
            parser.EndElementHandler = lambda tag: self._end(_without_prefix(tag))
        else:
            parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        try:
            self._parse(_Stream(chain([_with_our_prolog(head, prolog)], texts), prolog["root"]))
        finally:
            # We and the parser hold each other. Left so, many jobs' tests would wait for the collector.
            parser.StartElementHandler = parser.EndElementHandler = parser.CharacterDataHandler = None
            self._finish()

    def _parse(self, stream: "_Stream") -> None:
        parser, parsed, attributes, ended = self._parser, 0, 0, False
        try:
            for data in stream:
                parser.Parse(data)
                is_in_one_tag = parser.CurrentByteIndex <= parsed  # -1 while expat waits for more of it
                attributes = attributes + len(_ATTRIBUTE.findall(data)) if is_in_one_tag else 0
                if attributes > limits.MAX_XML_ATTRIBUTES:
                    raise Unreadable(
                        f"passes the limit of {limits.MAX_XML_ATTRIBUTES:,} attributes in one tag"
                    )
                parsed = max(parsed, parser.CurrentByteIndex)
                check_item_size(stream.size - parsed, "XML tag or comment")
            ended = True
            parser.Parse(b"</_>", True)
        except expat.ExpatError as error:
            # What a runner prints after its report need not be XML.
            if not stream.has_root_tag_after(self._root_closed_at):
                return
            if ended:
                raise Unreadable(f"is cut short at line {error.lineno}") from error
            raise Unreadable(
                f"is damaged at line {error.lineno} ({expat.ErrorString(error.code)})"
            ) from error


class _Stream:
    """A file as bytes that XML allows."""

    def __init__(self, texts: Iterable[str], root: str) -> None:
        self.size = 0  # so far
        self._texts = _unsplit(texts)
        stem = root.removesuffix("s")  # `testsuite` may follow `testsuites`
        self._root_tags = (f"<{stem}".encode(), f"</{stem}".encode())
        self._last_root_tag = 0

    def __iter__(self) -> Iterator[bytes]:
        for data in map(_legal, self._texts):
            if (found := max(map(data.rfind, self._root_tags))) >= 0:
                self._last_root_tag = self.size + found
            self.size += len(data)
            yield data

    def has_root_tag_after(self, position: int) -> bool:
        """Reads on as far as it must."""
        return any(self._last_root_tag > position for _ in chain([b""], self))


def _with_our_prolog(head: str, prolog: re.Match[str]) -> str:
    """So the file defines no entity, and inside an element of ours it may hold several reports."""
    # Declaring them takes longer than reading a small report.
    needs_none = head.rstrip().endswith(f"</{prolog['root']}>") and not _ENTITY.search(head)
    doctype = "" if needs_none else f"<!DOCTYPE _ [{_HTML_ENTITIES}]>"
    return doctype + "<_>" + "\n" * prolog[0].count("\n") + head[prolog.end() :]


def _without_prefix(tag: str) -> str:
    return tag.rpartition(":")[2]


def _unsplit(texts: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that split no reference and no tag's name."""
    held = ""
    for text in texts:
        text = held + text
        start = max(text.rfind("&", -_LONGEST_MARK), text.rfind("<", -_LONGEST_MARK))
        text, held = (text, "") if start < 0 else (text[:start], text[start:])
        yield text
    yield held


def _legal(text: str) -> bytes:
    """Replace the characters that XML forbids, with no call for each: coloured output has millions."""
    if "&#" in text:
        text = _REFERENCE.sub(_legal_reference, text.replace("&#27;", "\x1b").replace("&#x1B;", "\x1b"))
    data = text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd").encode()
    for code in set(data.translate(None, _LEGAL_BYTES)):
        data = data.replace(bytes([code]), stand_in(code).encode())
    return data


def _legal_reference(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    legal = code <= 0x10FFFF and storable(chr(code)) == chr(code)
    return reference[0] if legal else stand_in(code)
