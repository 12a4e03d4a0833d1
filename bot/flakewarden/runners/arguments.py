"""Reading and changing a runner's command line."""

from collections.abc import Collection, Sequence
from pathlib import PureWindowsPath


def program_of(word: str) -> str:
    """`go`, for `/usr/bin/go` and `C:\\Go\\go.exe` alike."""
    return PureWindowsPath(word).name.removesuffix(".exe")


def split_at(words: Sequence[str], marks: Collection[str]) -> tuple[list[str], list[str]]:
    """The words before the first of `marks`, and the rest."""
    end = next((place for place, word in enumerate(words) if word in marks), len(words))
    return list(words[:end]), list(words[end:])


def take(words: Sequence[str], *flags: str) -> tuple[list[str], list[str]]:
    """The values of these flags, written as `--flag value` or `--flag=value`, and the other words."""
    values, others = [], []
    remaining = iter(words)
    for word in remaining:
        flag, has_value, value = word.partition("=")
        if flag in flags:
            values.append(value if has_value else next(remaining, ""))
        else:
            others.append(word)
    return values, others
