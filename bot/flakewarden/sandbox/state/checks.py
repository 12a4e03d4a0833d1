"""Check runs: an App's verdict on a commit."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .apps import SandboxApp
    from .repository import SandboxRepository


@dataclass(eq=False, kw_only=True)
class CheckRun:
    repo: SandboxRepository = field(repr=False)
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
