"""Bytes to text, however they were saved."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

# UTF-32 goes first: its little-endian mark starts with UTF-16's. Without a mark, the zero bytes
# of the first two characters, which are ASCII in every format, give UTF-16 away.
_SIGNATURES = [
    (re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"), "utf-32"),
    (re.compile(rb"\xff\xfe|[^\0]\0[^\0]\0"), "utf-16-le"),
    (re.compile(rb"\xfe\xff|\0[^\0]\0[^\0]"), "utf-16-be"),
]
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.-]{1,40})["']""")
_LEGACY_CODEC = re.compile(r"cp(?!1252)\d+|iso8859-(?!1$)\d+|koi8-.|shift_jis|euc_..|gb\w+|big5\w*")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("flakewarden.cp1252", _as_windows_1252)


def as_text(content: bytes) -> str:
    return "".join(decode([content]))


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
