"""Text made short and safe to store."""

import re

from flakewarden.model.results import Result
from flakewarden_shared.failures import shape_id
from flakewarden_shared.redaction import cut_secrets

MAX_MESSAGE_CHARS = 4000
_GAP = "\n[…]\n"
_HALF = (MAX_MESSAGE_CHARS - len(_GAP)) // 2
_KEPT_CHARS = 32_000  # at each end: far more than is shown, since a shape needs the whole trace
_MAX_SIGN_CHARS = 40

_UNSTORABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COLOUR = re.compile(r"(?:␛|#x1B)\[[0-9;]*[A-Za-z]")  # pytest spells the escape character #x1B


def stand_in(code: int) -> str:
    """What is shown for a character that XML or a database refuses: ␛ for escape, ␀ for NUL."""
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def storable(text: str) -> str:
    return _UNSTORABLE.sub(lambda found: stand_in(ord(found[0])), text)


def clipped(text: str) -> str:
    """All of a failure's text that is ever looked at."""
    return _shorten(text, 2 * _KEPT_CHARS)


class ClippedText:
    """The head and the tail of a text of any length that arrives in pieces."""

    def __init__(self) -> None:
        self._text = ""

    def add(self, piece: str) -> None:
        self._text += piece
        if len(self._text) > 4 * _KEPT_CHARS:
            self._text = _shorten(self._text, _KEPT_CHARS)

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


def failure(summary: str, trace: str = "") -> Result:
    """One failed try, with its shape and the message to store."""
    summary, trace = _plain(summary), _plain(trace)
    text = trace if trace.startswith(summary) else f"{summary}\n{trace}".strip()
    # Secrets go before the last cut, which could leave half of one that no pattern knows.
    message = _shorten(cut_secrets(_shorten(text, 2 * _HALF)))
    return Result(failures=1, message=message, shape=shape_id(text))


def _plain(text: str) -> str:
    return _COLOUR.sub("", storable(clipped(text))).replace("\r\n", "\n").strip()


def _shorten(text: str, half: int = _HALF) -> str:
    return text if len(text) <= 2 * half + len(_GAP) else text[:half] + _GAP + text[-half:]
