"""Feeds expat the XML that runners really write, in flat memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from xml.parsers import expat

from flakewarden.reports import limits
from flakewarden.reports.limits import Unreadable, check_item_size
from flakewarden.reports.text import stand_in, storable

_PROLOG = re.compile(
    r"(?P<banner> [^<]* \n )?"  # as `npm test > junit.xml` leaves
    r"(?: \s | <\?.*?\?> | <!--.*?--> | <!DOCTYPE [^\[>]* (?: \[.*?\] \s* )? > )*+"
    r"(?= < (?P<root> [^\W\d][\w:.-]* ) [\s/>] )",
    re.VERBOSE | re.DOTALL,
)
_LEGAL_BYTES = b"\t\n\r" + bytes(range(0x20, 0x100))
# The lookahead spares us a call for each line break and quote, which fill most traces.
_REFERENCE = re.compile(r"&#(?!10;|xA;|3[49];)(?:x([0-9a-fA-F]{1,8})|([0-9]{1,10}));")
_LONGEST_REFERENCE = 13


def root_of(head: str, *, named_xml: bool) -> str | None:
    """Only a file that is named as XML may start with other text: a log that quotes a report is none."""
    prolog = _PROLOG.match(head)
    return prolog["root"] if prolog and (named_xml or not (prolog["banner"] or "").strip()) else None


def new_parser() -> expat.XMLParserType:
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    return parser


def too_deep() -> Unreadable:
    return Unreadable(f"passes the limit of {limits.MAX_XML_DEPTH} XML elements inside one another")


def feed(parser: expat.XMLParserType, texts: Iterator[str]) -> None:
    """Parse a document in whose first piece `root_of` found the root."""
    try:
        _feed(parser, texts)
    finally:
        # A reader and its parser hold each other. Left so, many jobs' tests would wait for the collector.
        parser.StartElementHandler = parser.EndElementHandler = parser.CharacterDataHandler = None


def _feed(parser: expat.XMLParserType, texts: Iterator[str]) -> None:
    head = next(texts)
    prolog = _PROLOG.match(head)
    assert prolog
    # expat never sees the prolog, so no entity is ever defined, let alone expanded. An element of our
    # own around the rest makes what a runner prints after its report harmless text.
    opening = "<_>" + "\n" * prolog[0].count("\n") + head[prolog.end() :]
    fed = 0
    try:
        for text in _whole_references(chain([opening], texts)):
            data = _legal(text)
            parser.Parse(data)
            fed += len(data)
            check_item_size(fed - parser.CurrentByteIndex, "XML tag or comment")
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            cause = "an entity, and those are never expanded"
        raise Unreadable(f"is damaged at line {error.lineno} ({cause})") from error
    try:
        parser.Parse(b"</_>", True)
    except expat.ExpatError as error:
        raise Unreadable(f"is cut short at line {error.lineno}") from error


def _whole_references(texts: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that split no `&#27;`."""
    held = ""
    for text in texts:
        text = held + text
        start = text.rfind("&", -_LONGEST_REFERENCE)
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
