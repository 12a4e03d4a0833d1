"""Untrusted Markdown as HTML that can run nothing and load nothing."""

import functools
import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HARMLESS_TAG = re.compile(r"&lt;(/?(?:b|br|code|details|em|i|kbd|strong|sub|summary|sup)|details open)&gt;")
_ENTITY = re.compile(r"&amp;(#?\w+;)")


def render(text: str) -> str:
    return str(_parser().render(text))


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("image")
    parser.add_render_rule("html_block", _raw_html)
    parser.add_render_rule("html_inline", _raw_html)
    return parser


def _raw_html(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Hide comments as GitHub does, keep a few bare tags, and show the rest as text."""
    text = escape(_COMMENT.sub("", tokens[index].content))
    return _ENTITY.sub(r"&\1", _HARMLESS_TAG.sub(r"<\1>", text))
