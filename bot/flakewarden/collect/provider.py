"""All that collecting asks of a CI system."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Protocol

from flakewarden.github.budget import Budget
from flakewarden.model.jobs import Artifact, Job, Run, RunStatus

GIVE_UP_AFTER = 3  # failures in a row, after which the rest would only wait for their own timeouts


class CiProvider(Protocol):
    """One repository's CI. It fails with the errors of `github.errors`."""

    budget: Budget

    def runs(self, since: datetime, until: datetime | None = None) -> Iterator[tuple[list[RunStatus], bool]]:
        """Pages of the runs created in that span, newest first, each with whether more follow."""

    def uploads(self, since: datetime, *, pages: int) -> dict[int, datetime]:
        """For each run with an artifact made after `since`, when it made its last."""

    def artifact_names(self, since: datetime, *, pages: int) -> tuple[dict[int, set[str]], datetime]:
        """By run, with the moment from which that is whole: `since`, unless the pages ran out."""

    def jobs(self, run: Run) -> dict[int, Job]:
        """The jobs of every attempt, by id. One that never began counts as skipped."""

    def artifacts(self, run: Run) -> list[Artifact]:
        """Oldest first."""

    def download(self, artifact: Artifact, target: Path, *, limit: int) -> None:
        """Refuses one of more than `limit` bytes."""

    def download_log(self, job_id: int, target: Path, *, limit: int) -> None:
        """Refuses one of more than `limit` bytes."""
