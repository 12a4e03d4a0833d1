"""A test's name as an issue shows it."""

import hashlib

from flakewarden.issues import untrusted
from flakewarden.model.identity import TestId
from flakewarden.model.raw_issue import MAX_TITLE

_ROOM = MAX_TITLE - len("DISABLED ")


def _fingerprint(test: TestId) -> str:
    return hashlib.sha256(ascii(tuple(test)).encode()).hexdigest()[:10]


def shown(test: TestId) -> str:
    """`name (suite)` where that reads back as the test. Otherwise a likeness, which the marker resolves."""
    text = str(test)
    safe = untrusted.line(text).replace("<!--", "<! --").replace("```", "'''").strip()
    # GitHub may count a title in UTF-16 units.
    fits = len(safe.encode("utf-16-le")) // 2 <= _ROOM
    misleads = text.startswith("MULTIPLE") or text.endswith(":")  # as a title, or as a group's line
    if safe == text and fits and test.name and TestId.parse(text) == test and not misleads:
        return text
    likeness = safe.encode("utf-16-le")[: 2 * (_ROOM - 13)].decode("utf-16-le", errors="ignore")
    return f"{likeness.replace('MULTIPLE', 'Multiple')}… {_fingerprint(test)}"
