"""What the flakes of a test have in common."""

import re
from collections import Counter
from functools import lru_cache

from flakewarden.rules.verdicts import Verdict
from flakewarden_shared.failures import shape

# What any failed assertion says. A message with hardly more than these names no cause.
_EMPTY_WORDS = re.compile(
    r"assert\w*|(comparison)?fail\w*|errors?|exception|expect\w*|actual|received|got|want(ed)?|results?|values?"
    r"|true|false|none|null|nil|undefined|to\w*|be|is|was|not|but|and|in|of|the|where|equal\w*|object|left|right"
    r"|test\w*|self|message|java|lang|org|junit|framework|opentest|flak\w*|.",
    re.IGNORECASE,
)
_LEAST_WORDS = 2
_REMEMBERED = 4096


def cause_of(verdict: Verdict) -> str:
    """The commonest shape of a test's flakes, or nothing if that could be any failure."""
    name = _as_a_word(verdict.test.name)
    messages = (flake.result.message for flake in verdict.flakes if flake.result.message)
    shapes = Counter(shape(name.sub("…", message)) for message in messages)
    commonest = max(sorted(shapes), key=shapes.__getitem__, default="")
    words = {word for word in re.findall(r"[^\W\d]+", commonest) if not _EMPTY_WORDS.fullmatch(word)}
    return commonest if len(words) >= _LEAST_WORDS else ""


@lru_cache(_REMEMBERED)
def _as_a_word(name: str) -> re.Pattern[str]:
    text = re.escape(name)
    return re.compile(rf"{text}(?<!\w{text})(?!\w)")  # a pattern that starts with plain text is found fast
