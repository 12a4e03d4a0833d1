"""What a failure's message says of its cause, so that the failures of different tests can be compared."""

import re
from functools import lru_cache

from flakewarden.model.identity import TestId
from flakewarden_shared.failures import shape

# What any failed assertion says. A message with hardly more than these names no cause.
_EMPTY_WORDS = re.compile(
    r"assert\w*|(comparison)?fail\w*|errors?|exception|expect\w*|actual|received|got|want(ed)?|results?|values?"
    r"|true|false|none|null|nil|undefined|to\w*|be|is|was|not|but|and|in|of|the|where|equal\w*|object|left|right"
    r"|test\w*|self|message|java|lang|org|junit|framework|opentest|flak\w*|.",
    re.IGNORECASE,
)
_REMEMBERED = 4096


def wording_of(test: TestId, message: str) -> str:
    """The message, with the test's own name and all that varies masked."""
    return shape(_as_a_word(test.name).sub("…", message) if test.name in message else message)


@lru_cache(_REMEMBERED)
def telling_words(wording: str) -> int:
    return len({word for word in re.findall(r"[^\W\d]+", wording) if not _EMPTY_WORDS.fullmatch(word)})


@lru_cache(_REMEMBERED)
def _as_a_word(name: str) -> re.Pattern[str]:
    text = re.escape(name)
    return re.compile(rf"{text}(?<!\w{text})(?!\w)")  # a pattern that starts with plain text is found fast
