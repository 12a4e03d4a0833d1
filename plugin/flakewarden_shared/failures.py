"""Tells when two failures are the same but for their numbers, addresses and paths."""

import re
from functools import lru_cache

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
_REMEMBERED = 4096


def headline(message: str) -> str:
    """The line that says what went wrong."""
    lines = message.splitlines()
    if lines and lines[0].startswith("Traceback (most"):
        lines = [line for line in lines if not line.startswith(" ")]
    return next((line.strip()[:_MAX_LINE] for line in lines if not _PREAMBLE.match(line)), "")


def shape(message: str) -> str:
    return _shape_of(headline(message))


# Thousands of tests may be due at once, and each is asked for its cause several times.
@lru_cache(_REMEMBERED)
def _shape_of(line: str) -> str:
    return " ".join(_VARYING.sub("…", line).split())
