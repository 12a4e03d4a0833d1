"""Bytes to text however they were saved, and text made short and safe to store."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

MAX_MESSAGE_CHARS = 4000
_GAP = "\n[…]\n"
_HALF = (MAX_MESSAGE_CHARS - len(_GAP)) // 2

# UTF-32 goes first: its little-endian mark starts with UTF-16's. Without a mark, the zero bytes
# of the first two characters, which are ASCII in every format, give UTF-16 away.
_SIGNATURES = [
    (re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"), "utf-32"),
    (re.compile(rb"\xff\xfe|[^\0]\0[^\0]\0"), "utf-16-le"),
    (re.compile(rb"\xfe\xff|\0[^\0]\0[^\0]"), "utf-16-be"),
]
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.-]{1,40})["']""")
_LEGACY_CODEC = re.compile(r"cp(?!1252)\d+|iso8859-(?!1$)\d+|koi8-.|shift_jis|euc_..|gb\w+|big5\w*")
_UNSTORABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COLOUR = re.compile(r"(?:␛|#x1B)\[[0-9;]*[A-Za-z]")  # pytest spells the escape character #x1B


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("flakewarden.cp1252", _as_windows_1252)


def decode(chunks: Iterable[bytes]) -> Iterator[str]:
    """Believe a byte order mark, then valid UTF-8, and only then the encoding that XML declares."""
    chunks = iter(chunks)
    head = next(chunks, b"")
    texts = _decode(chain([head], chunks), head)
    yield next(texts).lstrip("\ufeff")
    yield from texts


def _decode(chunks: Iterable[bytes], head: bytes) -> Iterator[str]:
    wide = next((codec for signature, codec in _SIGNATURES if signature.match(head)), None)
    decoder = codecs.getincrementaldecoder(wide or "utf-8")("replace" if wide else "strict")
    for chunk in chunks:
        try:
            yield decoder.decode(chunk)
        except UnicodeDecodeError:
            pending, _ = decoder.getstate()
            decoder = _fallback_decoder(head)
            yield decoder.decode(pending + chunk)


def _fallback_decoder(head: bytes) -> codecs.IncrementalDecoder:
    declaration = _DECLARATION.match(head)
    try:
        codec = codecs.lookup(declaration[1].decode()).name if declaration else ""
    except LookupError:
        codec = ""
    if _LEGACY_CODEC.fullmatch(codec):
        return codecs.getincrementaldecoder(codec)("replace")
    # Byte by byte, so that a stray byte in captured output garbles no name around it.
    return codecs.getincrementaldecoder("utf-8")("flakewarden.cp1252")


def stand_in(code: int) -> str:
    """What is shown for a character that XML or a database refuses: ␛ for escape, ␀ for NUL."""
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def storable(text: str) -> str:
    return _UNSTORABLE.sub(lambda found: stand_in(ord(found[0])), text)


class Excerpt:
    """The head and the tail of a text of any length that arrives in pieces."""

    def __init__(self) -> None:
        self._text = ""

    def add(self, piece: str) -> None:
        self._text += piece
        if len(self._text) > 4 * MAX_MESSAGE_CHARS:
            # More than will be shown, since colour codes and blank space are yet to go.
            self._text = self._text[:MAX_MESSAGE_CHARS] + _GAP + self._text[-MAX_MESSAGE_CHARS:]

    def __str__(self) -> str:
        return self._text


def failure_message(summary: str, trace: str = "") -> str:
    """The summary, unless the trace opens with it, then the trace; without colours, and cut in the middle."""
    summary, trace = _plain(summary), _plain(trace)
    return _shorten(trace if trace.startswith(summary) else f"{summary}\n{trace}".strip())


def _plain(text: str) -> str:
    return _COLOUR.sub("", storable(_shorten(text, 4 * _HALF))).replace("\r\n", "\n").strip()


def _shorten(text: str, half: int = _HALF) -> str:
    return text if len(text) <= 2 * half + len(_GAP) else text[:half] + _GAP + text[-half:]
