"""Check runs: an App's verdict on a commit."""

from dataclasses import dataclass, field
from datetime import datetime

from .apps import SandboxApp
from .issues import IssueHolder


@dataclass(eq=False, kw_only=True)
class CheckRun:
    repo: IssueHolder = field(repr=False)
    app: SandboxApp = field(repr=False)
    id: int
    name: str
    sha: str
    external_id: str | None
    started_at: datetime
    completed_at: datetime | None = None
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
