"""What `doctor` has to say."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

_MOST = 3


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # it works less well, or we cannot tell
    PROBLEM = "problem"  # it will not work


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    text: str
    cure: str = ""
    url: str = ""  # of a run or job that shows it


def some(names: Iterable[str]) -> str:
    quoted = [f'"{name}"' for name in sorted(set(names))]
    return ", ".join(quoted[:_MOST]) + (f" and {len(quoted) - _MOST:,} more" if quoted[_MOST:] else "")
