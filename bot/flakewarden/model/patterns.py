"""Regular expressions that a policy holds. One that could not be used is refused as the policy is read."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from re import _parser  # type: ignore[attr-defined]
from typing import Annotated, TypeVar, cast

import regex
from pydantic import AfterValidator, PlainSerializer, PlainValidator

from flakewarden.errors import ConfigError

MAX_SECONDS = 1.0
_SECONDS_A_NAME = 0.0001  # many times what a sound pattern takes
_MAX_SIZE = 20_000
# A word ends unless a letter meets a letter or a digit a digit: `rocm6.1` is rocm, `py3.12` is not py3.1.
_EDGE = r"(?!(?<=[a-z])[a-z])(?!(?<=\d)\d)"
_FLAGS = re.compile(r"\A(?:\(\?[aiLmsux]+\))*")
_TOO_LARGE = "write a regular expression with smaller counts and fewer brackets"

_Result = TypeVar("_Result")


@dataclass
class _Allowance:
    seconds: float = field(default_factory=lambda: MAX_SECONDS)


@dataclass(frozen=True)
class TimedPattern:
    """`re` cannot be stopped and holds up every thread, so one repository's pattern could stall them all."""

    pattern: str
    ignore_case: bool = False
    shown_as: str = ""  # as the user wrote it
    _left: _Allowance = field(default_factory=_Allowance, compare=False, repr=False)

    def found_in(self, text: str) -> bool:
        return self._timed(partial(self._compiled.search, text)) is not None

    def sub(self, replacement: str, text: str, /) -> str:
        return self._timed(partial(self._compiled.sub, replacement, text))

    @cached_property
    def in_any_case(self) -> "TimedPattern":
        return TimedPattern(self.pattern, ignore_case=True)

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern, regex.IGNORECASE if self.ignore_case else 0)

    def _timed(self, match: Callable[..., _Result]) -> _Result:
        """The time is shared between calls: a little too long on each of 100,000 names is far too long."""
        left, began = self._left, time.thread_time()
        try:
            # The timeout counts the whole process's time, so other threads must wait.
            result = match(timeout=max(left.seconds, _SECONDS_A_NAME), concurrent=False)
        except TimeoutError:
            left.seconds = MAX_SECONDS
            raise ConfigError(
                f"The policy's regular expression {(self.shown_as or self.pattern)[:200]!r} takes too long. "
                "Write it with no repeat inside another, such as (a+)+."
            ) from None
        left.seconds = min(left.seconds + _SECONDS_A_NAME - (time.thread_time() - began), MAX_SECONDS)
        return result


def words(pattern: str) -> TimedPattern:
    """`pattern`, matching whole words only, in any letter case."""
    # Flags such as (?x) have to stay in front, and with that one the last line may be a comment.
    body = _FLAGS.sub("", pattern)
    flags = pattern.removesuffix(body)
    end_of_line = "\n" if "x" in flags else ""
    return TimedPattern(f"{flags}{_EDGE}(?:{body}{end_of_line}){_EDGE}", ignore_case=True, shown_as=pattern)


def _checked(value: object) -> TimedPattern:
    if not isinstance(value, str):
        raise ValueError("write a regular expression in quotes")
    try:
        re.compile(value)
        if _size(_parser.parse(value)) > _MAX_SIZE:
            raise ValueError(_TOO_LARGE)
        regex.compile(value)
    except re.error as error:
        raise ValueError(f"write a valid regular expression ({error.msg})") from None
    except regex.error as error:
        raise ValueError(f"write a valid regular expression ({error})") from None
    except (OverflowError, RecursionError):
        raise ValueError(_TOO_LARGE) from None
    return TimedPattern(value)


def _size(part: object) -> int:
    """With each repeat written out, as `regex` compiles it: (a{1000}){1000} would take 250 MB."""
    match part:
        case (operator, (int(least), int(), body)) if str(operator).endswith("REPEAT"):
            return (least + 1) * _size(body)
        case list() | tuple() | _parser.SubPattern():
            return sum(map(_size, cast(Iterable[object], part)))
    return 1


def _usable_as_words(pattern: TimedPattern) -> TimedPattern:
    _checked(words(pattern.pattern).pattern)
    return pattern


Regex = Annotated[TimedPattern, PlainValidator(_checked), PlainSerializer(lambda timed: timed.pattern)]
WordsRegex = Annotated[Regex, AfterValidator(_usable_as_words)]
