"""The account of a pull."""

from dataclasses import dataclass, field

from flakewarden.model.jobs import Job

NEAR_RATE_LIMIT = "GitHub's rate limit is nearly used up. A sync after it is renewed resumes."


@dataclass
class Pulled:
    """What a pull read, and what it did not and why."""

    runs: int = 0
    reports: int = 0
    logs: int = 0
    results: int = 0
    unread: int = 0
    stopped: str = ""
    ignored_artifacts: set[str] = field(default_factory=set)
    warnings: dict[str, list[str]] = field(default_factory=dict)  # each with the runs that gave it
    silent_jobs: list[Job] = field(default_factory=list)  # no artifact may have come from them
    known_to_report: bool = False  # some job of the window has had a report, or a log with tests

    def warn(self, text: str, url: str) -> None:
        self.warnings.setdefault(text, []).append(url)
