"""One repository's part of the database."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from typing import Any

from flakewarden.db.advice import AdviceLog
from flakewarden.db.backlog import Backlog
from flakewarden.db.catalog import Catalog
from flakewarden.db.database import Database
from flakewarden.db.evidence import load_evidence
from flakewarden.db.excerpts import Excerpts
from flakewarden.db.issues import Issues
from flakewarden.db.jobs import Jobs
from flakewarden.db.prune import Deleted, prune_runs
from flakewarden.db.report_files import ReportFiles
from flakewarden.db.repositories import Repositories, RepositoryRow
from flakewarden.db.reruns import RerunLog
from flakewarden.db.runs import Runs
from flakewarden.db.sources import Sources
from flakewarden.db.unfinished_reads import UnfinishedReads
from flakewarden.db.uploads import Uploads
from flakewarden.model.identity import Key, TestId
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.policy import Policy
from flakewarden.rules.evidence import Evidence


class Store:
    """Safe to share between threads, and worth keeping: it remembers the tests' numbers."""

    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._id = database, repository_id
        self._catalog = Catalog(database, repository_id)
        self.runs = Runs(database, repository_id)
        self.backlog = Backlog(database, repository_id)
        self.uploads = Uploads(database, repository_id)
        self.sources = Sources(database, repository_id)
        self.jobs = Jobs(database, repository_id, self._catalog, self.sources)
        self.excerpts = Excerpts(database, repository_id, self._catalog)
        self.report_files = ReportFiles(database, repository_id)
        self.unfinished_reads = UnfinishedReads(database, repository_id)
        self.issues = Issues(database, repository_id)
        self.advice = AdviceLog(database, repository_id)
        self.reruns = RerunLog(database, repository_id)

    def repository(self) -> RepositoryRow:
        return Repositories(self._database).get(self._id)

    def update(self, **values: Any) -> None:
        Repositories(self._database).update(self._id, **values)

    def writer_lock(self) -> AbstractContextManager[None]:
        """Held from reading the issues to the last write, so that two writers never act on one state."""
        return self._database.lock(f"repository-{self._id}")

    def reader_lock(self, part: str) -> AbstractContextManager[None]:
        """Held while reading that part of the runs, so that a second reader finds it read."""
        return self._database.lock(f"reading-{self._id}-{part}")

    def prune(self, before: datetime, *, dry_run: bool) -> Deleted:
        return prune_runs(self._database, self._id, before, dry_run=dry_run)

    def tests(self) -> Iterator[Key]:
        """One by one, as there may be millions."""
        with self._database.reading() as connection:
            yield from (test for _, test in self._catalog.every(connection))

    def tests_holding(self, fragments: Collection[str]) -> Iterator[Key]:
        with self._database.reading() as connection:
            yield from (test for _, test in self._catalog.holding(connection, fragments))

    def count_tests(self) -> int:
        with self._database.reading() as connection:
            return self._catalog.count(connection)

    def tests_starting_with(self, *starts: str) -> Collection[Key]:
        with self._database.reading() as connection:
            return [test for _, test in self._catalog.starting_with(connection, starts)]

    def evidence(
        self,
        policy: Policy,
        listed: Collection[TestId],
        *,
        since: datetime,
        now: datetime,
        failing: bool = True,
    ) -> Evidence:
        repository, start = self.repository(), now - policy.reach
        window_start = self.runs.window_start(policy, now)
        # What a listing that is still under way will reach is unread, and not unseen.
        read_from = self.runs.read_from(policy, now)
        unseen_until = max(
            min(repository.listed_from or LONG_AGO, read_from), self.backlog.last_unread_red(read_from)
        )
        with self._database.reading() as connection:
            unread_since = self.backlog.unread_since(connection, start, now)
            if repository.listed_from and repository.listed_from > start:
                unread_since = start  # older runs have not even been listed
            evidence = load_evidence(
                connection,
                self._id,
                self._catalog,
                policy,
                since=min(since, window_start),
                window_start=window_start,
                listed=listed,
                failing=failing,
            )
            passed_over = self.backlog.passed_over(connection, window_start)
        return replace(
            evidence, unread_since=unread_since, unseen_until=unseen_until, passed_over=passed_over
        )
