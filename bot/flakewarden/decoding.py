"""Bytes to text, as a browser would read them."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from w3lib.encoding import html_encoding


def as_text(content: bytes) -> str:
    return "".join(decode([content]))


def decode(chunks: Iterable[bytes]) -> Iterator[str]:
    """The first chunk names the encoding of them all."""
    chunks = iter(chunks)
    head = next(chunks, b"")
    texts = codecs.iterdecode(chain([head], chunks), html_encoding(None, head), errors="replace")
    yield next(texts, "").lstrip("\ufeff")
    yield from texts
