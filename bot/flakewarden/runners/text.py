"""Text made short and safe to store."""

import re

MAX_MESSAGE_CHARS = 4000
_GAP = "\n[…]\n"
_HALF = (MAX_MESSAGE_CHARS - len(_GAP)) // 2
_MAX_SIGN_CHARS = 40

_UNSTORABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COLOUR = re.compile(r"(?:␛|#x1B)\[[0-9;]*[A-Za-z]")  # pytest spells the escape character #x1B


def stand_in(code: int) -> str:
    """What is shown for a character that XML or a database refuses: ␛ for escape, ␀ for NUL."""
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def storable(text: str) -> str:
    return _UNSTORABLE.sub(lambda found: stand_in(ord(found[0])), text)


class ClippedText:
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


class WatchedText(ClippedText):
    """Looks for a short sign of a crash, even in the part that is not kept."""

    def __init__(self, sign: re.Pattern[str], meaning: str) -> None:
        super().__init__()
        self.crash = ""  # the meaning, once the sign is seen
        self._sign, self._meaning = sign, meaning
        self._overlap = "\n"

    def add(self, piece: str) -> None:
        super().add(piece)
        recent = self._overlap + piece
        if not self.crash and self._sign.search(recent):
            self.crash = self._meaning
        self._overlap = recent[-_MAX_SIGN_CHARS:]


def failure_message(summary: str, trace: str = "") -> str:
    """The summary, unless the trace opens with it, then the trace; without colours, and cut in the middle."""
    summary, trace = _plain(summary), _plain(trace)
    return _shorten(trace if trace.startswith(summary) else f"{summary}\n{trace}".strip())


def _plain(text: str) -> str:
    return _COLOUR.sub("", storable(_shorten(text, 4 * _HALF))).replace("\r\n", "\n").strip()


def _shorten(text: str, half: int = _HALF) -> str:
    return text if len(text) <= 2 * half + len(_GAP) else text[:half] + _GAP + text[-half:]
