"""Tells when two failures are the same but for their numbers, addresses and paths."""

import re
from collections import Counter
from functools import lru_cache

from flakewarden.rules.verdicts import Verdict

_MAX_LINE = 300
# Runners' own lines, which come before what the test said.
_PREAMBLE = re.compile(r"\s*($|Failed$|=== |--- FAIL|Traceback \(most|\w*\s*Trace:)")
_VARYING = re.compile(
    r"(?:[A-Za-z]:)?[\w.~:@%+-]*[/\\][^\s'\"),\]]*"  # a path or a URL
    r"|[\w-]+\.\w{1,5}:\d+"  # a file and a line
    r"|\b0x[0-9a-f]+|\b(?=[a-f-]*\d)[0-9a-f]{4,}(?:-[0-9a-f]+)*\b"  # an address, a hash or a UUID
    r"|[-+]?\d+(?:[.,:]\d+)*(?:e[-+]?\d+)?",
    re.IGNORECASE,
)
# What any failed assertion says. A message with hardly more than these names no cause.
_EMPTY_WORDS = re.compile(
    r"assert\w*|(comparison)?fail\w*|errors?|exception|expect\w*|actual|received|got|want(ed)?|results?|values?"
    r"|true|false|none|null|nil|undefined|to\w*|be|is|was|not|but|and|in|of|the|where|equal\w*|object|left|right"
    r"|test\w*|self|message|java|lang|org|junit|framework|opentest|flak\w*|.",
    re.IGNORECASE,
)
_LEAST_WORDS = 2
_REMEMBERED = 4096


def headline(message: str) -> str:
    """The line that says what went wrong."""
    lines = message.splitlines()
    if lines and lines[0].startswith("Traceback (most"):
        lines = [line for line in lines if not line.startswith(" ")]
    return next((line.strip()[:_MAX_LINE] for line in lines if not _PREAMBLE.match(line)), "")


def shape(message: str) -> str:
    return _shape_of(headline(message))


def cause_of(verdict: Verdict) -> str:
    """The commonest shape of a test's flakes, or nothing if that could be any failure."""
    name = _as_a_word(verdict.test.name)
    messages = (flake.result.message for flake in verdict.flakes if flake.result.message)
    shapes = Counter(shape(name.sub("…", message)) for message in messages)
    commonest = max(sorted(shapes), key=shapes.__getitem__, default="")
    words = {word for word in re.findall(r"[^\W\d]+", commonest) if not _EMPTY_WORDS.fullmatch(word)}
    return commonest if len(words) >= _LEAST_WORDS else ""


# Thousands of tests may be due at once, and each is asked for its cause several times.
@lru_cache(_REMEMBERED)
def _shape_of(line: str) -> str:
    return " ".join(_VARYING.sub("…", line).split())


@lru_cache(_REMEMBERED)
def _as_a_word(name: str) -> re.Pattern[str]:
    text = re.escape(name)
    return re.compile(rf"{text}(?<!\w{text})(?!\w)")  # a pattern that starts with plain text is found fast
