"""Titles and tests' names, as people type and paste them."""

import re
from typing import NamedTuple

from flakewarden.model.identity import TestId

_TITLE = re.compile(r"[\s\ufeff\u200b]*(DISABLED|UNSTABLE)(?::?\s+(.*?))?\s*", re.DOTALL)
_NEAR_MISS = re.compile(r"\W*(?P<word>dis+a?b+le?d?|unstable)(?![a-z])[\W_]*(?P<subject>.*)", re.IGNORECASE)
_LIKE_A_TEST = re.compile(r"\S+\s+\(\S+\)\W*$|\S+::\S|test_|Test[A-Z]|MULTIPLE\b")

_WRAPPED = re.compile(r"""(`+|\*\*|["'])(?P<inside>(?:(?!\1).)+)\1|\u201c(?P<curly>[^\u201c]+)\u201d""")
_WRAPPED_NAME = re.compile(r"(?P<name>`[^`]+`|\*\*[^*]+\*\*|\S+)\s+`?\(`?(?P<suite>[^`]+)`?\)`?")
_VERDICT = re.compile(r"(?:FAILED|ERROR|FAIL):?\s+(?=\S+\.py::|\w+ \([\w.]+\)$)")
_THEN_THE_ERROR = re.compile(
    r"(?P<test>\S+\.py::[^\s\[]+(?:\[.*?\])?|\w+(?:\[.*?\])?\s\([\w.]+\)(?!.*\)$))"
    r"\s+(?:[-\u2013\u2014]\s.*|\.\.\. (?:FAIL|ERROR)|FAILED(?:\s+\[ *\d+%\])?)"
)


class Title(NamedTuple):
    word: str  # DISABLED or UNSTABLE
    subject: str


def read_title(title: str) -> Title | None:
    found = _TITLE.fullmatch(title)
    return Title(found[1], found[2] or "") if found else None


def meant_title(title: str) -> str | None:
    """What a near miss should say. "Disabled buttons look wrong" is none."""
    found = None if read_title(title) else _NEAR_MISS.fullmatch(title)
    if not found or not (found["word"] in ("DISABLED", "UNSTABLE") or _LIKE_A_TEST.match(found["subject"])):
        return None
    word = "UNSTABLE" if found["word"].upper() == "UNSTABLE" else "DISABLED"
    return f"{word} {found['subject']}".strip()


def typed_test(text: str) -> TestId:
    """Without the quotes around it, and what a runner prints before and after it."""
    text = _unwrapped(text.replace("\u00a0", " ").replace("\u200b", "").strip())
    if verdict := _VERDICT.match(text):
        text = text[verdict.end() :]
    if found := _THEN_THE_ERROR.fullmatch(re.sub(r"^`([^`]+)`(?=\s+-\s)", r"\1", text)):
        text = found["test"]
    if found := _WRAPPED_NAME.fullmatch(text):
        text = f"{_unwrapped(found['name'])} ({found['suite']})"
    test = TestId.parse(text)
    # Since Python 3.11, unittest repeats the name after the class. A module may be named for its test.
    owner, _, last = test.suite.rpartition(".")
    if last == test.name and owner.rpartition(".")[2].lstrip("_")[:1].isupper():
        return TestId(owner, test.name, test.scope)
    return test


def _unwrapped(text: str) -> str:
    found = _WRAPPED.fullmatch(text)
    return _unwrapped((found["inside"] or found["curly"]).strip()) if found else text
