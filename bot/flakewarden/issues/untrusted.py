"""Names and failure texts come from test code. These keep them text, whatever they hold."""

import re
from urllib.parse import quote

from flakewarden_shared.redaction import cut_secrets

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Controls, other line ends, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_GAP = "\u200b"  # a zero-width space: the eye reads over it, and a parser does not
# Inert in a code block for us, but not for every reader of these issues.
_FORGERY = re.compile(
    r"(?<=<!)(?=--)|(?<=platfor)(?=m(?:s|\(s\))?[\W_]*:)|(?<=following)(?= tests)", re.IGNORECASE
)


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def line(text: str) -> str:
    """One printable line with no secret in it."""
    return re.sub(r"[\t\n]", " ", _printable(text))


def code(text: str, limit: int = 300, *, in_table: bool = False) -> str:
    """Inline code. A table needs its bars escaped even there, and elsewhere the backslash would show."""
    text = _FORGERY.sub(_GAP, cut(line(text), limit))
    if in_table:
        text = text.replace("\\|", f"\\{_GAP}|").replace("|", "\\|")
    ticks = fence(text, least=1)
    padding = " " if "`" in text or not text.strip() else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def block(text: str, limit: int = 3000) -> str:
    """A code block. A long text keeps its start and its end, where traces put the cause."""
    text = _printable(text).strip("\n")
    if len(text) > limit:
        text = f"{text[: limit // 2]}\n[…]\n{text[-(limit // 2) :]}"
    text = re.sub("`(?=``)", f"`{_GAP}", _FORGERY.sub(_GAP, text))
    return f"```text\n{text}\n```"


def prose(text: str, limit: int = 1000) -> str:
    """A sentence that may hold such text: no markup, no mention and no link."""
    text = _FORGERY.sub(_GAP, cut(line(text), limit))
    text = re.sub(r"(?i)(?<=[@#])|(?<=gh-)(?=\d)|(?<=:/)(?=/)|(?<=www)(?=\.)", _GAP, text)
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def link(label: str, url: str) -> str:
    """`label` is already safe. A URL from `ingest` may not be."""
    if not re.match(r"https?://", url) or len(url) > 500 or cut_secrets(url) != url:
        return label
    return f"[{label}]({quote(url, safe=':/?#&=%+~,;!', errors='replace')})"


def fence(text: str, least: int = 3) -> str:
    """More backticks than `text` holds in a row."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _printable(text: str) -> str:
    return cut_secrets(_UNPRINTABLE.sub("", _COLOUR.sub("", text.replace("\r\n", "\n"))))
