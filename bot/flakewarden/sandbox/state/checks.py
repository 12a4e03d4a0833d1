"""Check runs: an App's verdict on a commit."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .apps import App
    from .repository import Repository


@dataclass(eq=False, kw_only=True)
class CheckRun:
    repo: Repository = field(repr=False)
    app: App = field(repr=False)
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
