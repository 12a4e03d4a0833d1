"""A test's name as an issue shows it."""

import hashlib
import re
from collections.abc import Mapping

from flakewarden.issues import untrusted
from flakewarden.model.identity import TestId
from flakewarden.model.raw_issue import MAX_TITLE

_ROOM = MAX_TITLE - len("DISABLED ")
_LIKENESS = re.compile(r"(?P<text>.*)… (?P<fingerprint>[0-9a-f]{10})")
_CUT = re.compile(r"\[(?:token|secret(?:-\w+)?)\]")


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


def meant(name: str, known: Mapping[str, TestId]) -> TestId | None:
    """`known` is by how each is shown today. An earlier release cut secrets in another way."""
    if name in known or not (likeness := _LIKENESS.fullmatch(name)):
        return known.get(name)
    fitting = [test for test in known.values() if _fingerprint(test) == likeness["fingerprint"]]
    # Once the marker has lost the secret too, the fingerprint fits nothing.
    if not fitting and _CUT.search(text := untrusted.line(likeness["text"])):
        fitting = [test for test in known.values() if _CUT.sub("", str(test)).startswith(_CUT.sub("", text))]
    return fitting[0] if len(fitting) == 1 else None
