"""The account of a pull."""

from dataclasses import dataclass, field, replace

from flakewarden.github.budget import Priority
from flakewarden.github.errors import OverBudgetError, RateLimitedError
from flakewarden.model.jobs import Job

RUN_DELETED = "A run was deleted before it was read, so it is a gap."


@dataclass
class Pulled:
    """What a pull read, and what it did not and why."""

    runs: int = 0
    reports: int = 0
    logs: int = 0
    results: int = 0
    sampled: int = 0  # of `runs`, those with green jobs left out
    unread: int = 0  # wholly or in part
    stopped: str = ""
    short_of: Priority | None = None  # what our own budget refused, if that is why it stopped
    ignored_artifacts: set[str] = field(default_factory=set)
    warnings: dict[str, list[str]] = field(default_factory=dict)  # each with the runs that gave it
    silent_jobs: list[Job] = field(default_factory=list)  # no artifact may have come from them
    known_to_report: bool = False  # some job of the window has had a report, or a log with tests

    @property
    def whole_runs(self) -> int:
        return self.runs - self.sampled

    @property
    def is_short(self) -> bool:
        return self.short_of is not None

    def stop_for(self, limit: RateLimitedError) -> None:
        self.stopped = str(limit)
        self.short_of = Priority(limit.priority) if isinstance(limit, OverBudgetError) else None

    def followed_by(self, later: "Pulled") -> "Pulled":
        """A sampled run is read again, and counts once."""
        return replace(
            later,
            runs=self.runs + later.runs - min(self.sampled, later.runs),
            reports=self.reports + later.reports,
            logs=self.logs + later.logs,
            results=self.results + later.results,
            warnings=self.warnings | later.warnings,
        )

    def warn(self, text: str, url: str) -> None:
        self.warnings.setdefault(text, []).append(url)
