"""Re-runs: whether one is due, and those that were asked for."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Ruling(NamedTuple):
    """Whether to re-run, and a sentence that says why."""

    rerun: bool
    reason: str


class Answer(StrEnum):
    """GitHub's, to a request for a re-run. The values are stored."""

    UNKNOWN = "unknown"
    STARTED = "started"
    REFUSED = "refused"


@dataclass(frozen=True)
class Rerun:
    """One that the bot asked for. It counts even if the answer never came."""

    run_id: int
    asked_at: datetime
    from_fork: bool = False
    reason: str = ""
    answer: Answer = Answer.UNKNOWN
