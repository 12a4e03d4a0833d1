"""Which platforms a job runs on, and which one a word in an issue means."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from flakewarden.model.patterns import TimedPattern, WordsRegex, words

EVERYWHERE = "*"
_VERSION = re.compile(r"-(?:latest|\d[\d.]*)$|(?<=^win)(?:32|64)$")  # as in a runner's label

# No comma, colon, bracket or space: these separate platforms in an issue.
Word = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]*$")]


class PlatformRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Word
    match: WordsRegex | None = None  # default: the name and the aliases
    aliases: tuple[Word, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @cached_property
    def pattern(self) -> TimedPattern:
        return words(self.match.pattern if self.match else "|".join(map(re.escape, self.spellings)))


DEFAULT_RULES = (
    PlatformRule(name="windows", aliases=("win",)),
    PlatformRule(name="macos", aliases=("mac", "osx", "darwin")),
    PlatformRule(name="linux", aliases=("ubuntu",)),
)


class Platforms:
    """The user's rules, then the defaults that they do not replace."""

    def __init__(self, own: Sequence[PlatformRule]) -> None:
        replaced = {rule.name for rule in own}
        self.rules = (*own, *(rule for rule in DEFAULT_RULES if rule.name not in replaced))
        self._names = {word: rule.name for rule in reversed(self.rules) for word in rule.spellings}

    def of_job(self, name: str, labels: Iterable[str] = (), reported: Iterable[str] = ()) -> tuple[str, ...]:
        """A job's platforms in the rules' order. A new disable names the first."""
        found = self._matching(name) or self._matching(" ".join(labels))
        return self.in_order(found | {self.named(word) for word in reported})

    def named(self, word: str) -> str | None:
        """The platform that a person means by `word`."""
        word = word.lower()
        if word in ("all", EVERYWHERE) and word not in self._names:
            return EVERYWHERE
        return self._names.get(word) or self._names.get(_VERSION.sub("", word))

    def in_order(self, names: Iterable[str | None]) -> tuple[str, ...]:
        wanted = set(names)
        return tuple(dict.fromkeys(rule.name for rule in self.rules if rule.name in wanted))

    def meant_by(self, spelling: Sequence[str]) -> tuple[str, ...]:
        """The platforms of a list that a person typed: all for an empty one, none if all are misspelt."""
        names = [self.named(word) for word in spelling]
        if not names or (EVERYWHERE in names and all(names)):
            return (EVERYWHERE,)
        return tuple(dict.fromkeys(name for name in names if name and name != EVERYWHERE))

    def complaint(self, word: str) -> str:
        """What to tell a person who typed `word`, which is no platform."""
        nearest = get_close_matches(word.lower(), self._names, n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        known = ", ".join(rule.name for rule in self.rules)
        return f'"{word[:60]}" is not a platform.{hint} The platforms are {known}.'

    def _matching(self, text: str) -> set[str]:
        return {rule.name for rule in self.rules if rule.pattern.found_in(text)}


def covers(named: Sequence[str], platforms: Iterable[str]) -> bool:
    """Whether an entry that names `named` applies to a job on `platforms`."""
    return EVERYWHERE in named or any(platform in named for platform in platforms)


def where(platforms: Sequence[str]) -> str:
    return "every platform" if EVERYWHERE in platforms else ", ".join(platforms) or "no platform"


def platform_name(platform: str) -> str:
    """For jobs sorted by their first platform, where `EVERYWHERE` holds those that have none."""
    return "jobs with no platform" if platform == EVERYWHERE else platform
