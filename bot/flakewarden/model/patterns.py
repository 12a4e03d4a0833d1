"""Regular expressions that a policy holds. One that could not be used is refused as the policy is read."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

# A word ends unless a letter meets a letter or a digit a digit: `rocm6.1` is rocm, `py3.12` is not py3.1.
_EDGE = r"(?!(?<=[a-z])[a-z])(?!(?<=\d)\d)"
_FLAGS = re.compile(r"\A(?:\(\?[aiLmsux]+\))*")


def words(pattern: str) -> re.Pattern[str]:
    """`pattern`, matching whole words only, in any letter case."""
    # Flags such as (?x) have to stay in front, and with that one the last line may be a comment.
    body = _FLAGS.sub("", pattern)
    flags = pattern.removesuffix(body)
    end_of_line = "\n" if "x" in flags else ""
    return _compile(f"{flags}{_EDGE}(?:{body}{end_of_line}){_EDGE}", re.IGNORECASE)


def _compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise ValueError(f"write a valid regular expression ({error.msg})") from None
    except (OverflowError, RecursionError):
        raise ValueError("write a regular expression with smaller counts and fewer brackets") from None


def _from_text(value: object) -> object:
    return _compile(value) if isinstance(value, str) else value


def _usable_as_words(pattern: re.Pattern[str]) -> re.Pattern[str]:
    words(pattern.pattern)
    return pattern


Regex = Annotated[re.Pattern[str], BeforeValidator(_from_text)]
WordsRegex = Annotated[Regex, AfterValidator(_usable_as_words)]
