"""A list of platforms, as people type it: `Linux, Mac OS 14 and windows-latest (see the log)`."""

import re
import unicodedata
from collections.abc import Sequence

# What follows such a word is where the test passes.
EXCEPTION = re.compile(r"\b(?:except|but|not|without|excluding|other than|apart from|save|minus)\b")

_MAX_LINE = 2000
_COMMENT = re.compile(r"<!--.*?(?:-->|$)")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_EMPHASIS = re.compile(
    r"""
      </?(?:b|strong|i|em|code|p)> | \*\* | __ | `
    | (?<![\w*])[*_](?=\w) | (?<=\w)[*_](?!\w)  # around a word, but not a bullet or a lone *
    """,
    re.VERBOSE,
)
_ASIDE = re.compile(r"\([^()]*\)|\. .*|~~.+?~~")  # in brackets, in the next sentence, or struck out
_SEPARATOR = re.compile(r"[,;&]| and ")
_QUOTES = re.compile(r"""[*'"\[\]]""")
_MACOS = re.compile(r"\bmac os(?: x)?\b|\bos x\b")
_BEFORE_VERSION = re.compile(r"(?<=[a-z]) (?:server )?(?=(?:\d[\d.]*|latest)\b)")


def plain(line: str) -> str:
    """As it reads on the page: in lower case, without markup, comments or unusual spaces."""
    text = unicodedata.normalize("NFKC", line[:_MAX_LINE]).replace("&nbsp;", " ")
    for unseen in (_COMMENT, _INVISIBLE, _EMPHASIS):
        text = unseen.sub("", text)
    return re.sub(r"^\* ", "- ", " ".join(text.lower().split()))


def split_platforms(text: str) -> tuple[str, ...]:
    """The items of a list. Only an empty text has none, since none means every platform."""
    text = re.sub(r"\ball platforms\b", "all", plain(text))
    items = _items(_ASIDE.sub("", text))
    if not items and "~~" not in text:
        items = _items(re.sub("[()]", "", text))  # "(windows)"
    if text and (not items or ("all" in items and EXCEPTION.search(text))):
        return (text,)  # whole, "all (but linux)" is a phrase
    return items


def is_phrase(item: str) -> bool:
    """Such as "all but linux". It is no platform, and may speak of the items beside it."""
    return " " in item


def spelt(items: Sequence[str]) -> str:
    """A list that reads back as these platforms, so with no phrase beside them."""
    words = [item for item in items if not is_phrase(item)]
    return ", ".join(words or items) or "all"


def _items(text: str) -> tuple[str, ...]:
    text = _BEFORE_VERSION.sub("-", _MACOS.sub("macos", text))  # as in a runner's label
    items = (" ".join(item.split()).strip("_.") for item in _SEPARATOR.split(_QUOTES.sub("", text)))
    return tuple(dict.fromkeys(filter(None, items)))
