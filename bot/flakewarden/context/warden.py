"""Puts the parts together, and opens repositories with them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from flakewarden.context.credentials import Credentials
from flakewarden.context.policies import refresh_policy, stored_policy
from flakewarden.context.repo import Clock, ConnectedRepo, StoredRepo
from flakewarden.context.selection import RepositorySelection
from flakewarden.context.storage import LazyStorage
from flakewarden.db.database import Database
from flakewarden.db.strays import adopt_strays
from flakewarden.errors import ConfigError
from flakewarden.github.budget import Priority
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import REPOSITORY_POLICY
from flakewarden.settings import Settings

if TYPE_CHECKING:
    from flakewarden.github.api import Patience


class Warden:
    """One for the process."""

    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        *,
        clock: Clock = lambda: datetime.now(UTC),
        patience: Patience | None = None,
    ) -> None:
        self.settings, self.policy = settings, policy
        self._patience = patience
        self.storage = LazyStorage(settings.database_url.get_secret_value())
        self.credentials = Credentials(
            settings, write_interval=policy.github.write_interval, patience=patience, clock=clock
        )
        self.clock: Clock = self.credentials.clock
        configured = [settings.repository] if settings.repository else policy.repositories
        self.repositories = RepositorySelection(configured, self.storage, self.credentials)

    @classmethod
    def from_environment(cls) -> Warden:
        settings = Settings.from_environment()
        return cls(settings, settings.policy())

    def with_settings(self, settings: Settings) -> Warden:
        return Warden(settings, self.policy, clock=self.clock, patience=self._patience)

    @property
    def database(self) -> Database:
        return self.storage.database

    def close(self) -> None:
        self.storage.close()

    def stored(self, name: str, *, create: bool = False) -> StoredRepo:
        repositories = self.storage.repositories
        repository = repositories.ensure(name) if create else repositories.find(name)
        if repository is None:
            raise ConfigError(
                f"Nothing is stored for {name}. Run `flakewarden sync` or `flakewarden ingest` first."
            )
        store, policy = self.storage.store(repository.id), stored_policy(self.policy, repository)
        return StoredRepo(repository.name, store, policy, self.clock, self.settings.public_url)

    @contextmanager
    def connected(self, name: str, priority: Priority = Priority.LIST) -> Iterator[ConnectedRepo]:
        with self.credentials.remote(name, priority) as remote:
            info, login = remote.info, self.credentials.login(remote)
            policy_file = remote.contents.file(REPOSITORY_POLICY)
            repository = self.storage.repositories.ensure(info.full_name, info.id)
            adopt_strays(self.database, repository.id)
            store = self.storage.store(repository.id)
            policy, error = refresh_policy(
                self.policy,
                repository,
                store,
                own_policy=policy_file.content if policy_file else None,
                default_branch=info.default_branch,
            )
            yield ConnectedRepo(
                info.full_name, store, policy, self.clock, self.settings.public_url, remote, login, error
            )
