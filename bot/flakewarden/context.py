"""Joins the settings, the database and GitHub for the work on one repository.

GitHub's libraries take a third of a second to import, so they wait until a connection is made.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.db.repositories import Repositories, RepositoryRow
from flakewarden.db.store import Store
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy, repository_name
from flakewarden.model.policy_file import REPOSITORY_POLICY, override_policy
from flakewarden.settings import Settings

if TYPE_CHECKING:
    from flakewarden.github.api import Api, Patience
    from flakewarden.github.app import App
    from flakewarden.github.remote import Remote

Clock = Callable[[], datetime]

# Where reports go when nothing names a repository: a try with no account.
LOCAL_REPOSITORY = "local/project"


@dataclass(frozen=True)
class StoredRepo:
    """One repository, as it is stored."""

    name: str
    store: Store
    policy: Policy
    clock: Clock
    public_url: str | None  # of the dashboard


@dataclass(frozen=True)
class ConnectedRepo(StoredRepo):
    """One repository, with a connection to GitHub. It is for one thread."""

    remote: Remote
    login: str
    # Set while the repository's own policy file is wrong. `policy` is then its last valid one.
    policy_error: ConfigError | None = None


class Warden:
    """One for the process. It opens repositories."""

    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        *,
        clock: Clock = lambda: datetime.now(UTC),
        patience: Patience | None = None,
    ) -> None:
        self.settings, self.policy, self.clock = settings, policy, clock
        self._patience = patience
        self._store = cache(lambda repository_id: Store(self.database, repository_id))

    @classmethod
    def from_environment(cls) -> Warden:
        settings = Settings.from_environment()
        return cls(settings, settings.policy())

    @cached_property
    def database(self) -> Database:
        database = Database(self.settings.database_url.get_secret_value())
        upgrade(database)
        return database

    @cached_property
    def app(self) -> App | None:
        """The GitHub App, if one is set. It goes before a token."""
        if not self.settings.app_id:
            return None
        from flakewarden.github.api import Patience
        from flakewarden.github.app import App

        key = self.settings.signing_key()
        return App(self.settings.api_url, self.settings.app_id, key, self._patience or Patience())

    def close(self) -> None:
        if "database" in self.__dict__:
            self.database.close()

    @property
    def has_credentials(self) -> bool:
        return bool(self.settings.token or self.settings.app_id)

    def named(self, asked: Sequence[str] = ()) -> list[str]:
        """The repositories asked for, else the environment's, else the policy's."""
        names = asked or [name for name in [self.settings.repository] if name] or self.policy.repositories
        try:
            return list({name.lower(): repository_name(name.strip()) for name in names}.values())
        except ValueError as error:
            raise ConfigError(f"{error}.") from None

    def repositories(self, asked: Sequence[str] = ()) -> list[str]:
        """Those named, else those in the database. GitHub is not asked."""
        return self.named(asked) or [it.name for it in Repositories(self.database).current()]

    def to_sync(self, asked: Sequence[str] = ()) -> list[str]:
        """Those named, else all that the App is installed on. To have been tried once is not to be named."""
        self.require_credentials()
        if self.app and not self.named(asked):
            if installed := self.app.repositories():
                return installed
            raise ConfigError("The App is installed on no repository. Install it from its page on GitHub.")
        names = [name for name in self.named(asked) if name != LOCAL_REPOSITORY]
        if not names:
            raise ConfigError(
                "No repository is named. Pass --repo OWNER/NAME to `sync`, or set GITHUB_REPOSITORY, "
                "or `repositories` in the policy."
            )
        return names

    def repository(self, asked: str | None, *, default: str | None = None) -> str:
        """The one repository that a command is about."""
        names = self.repositories([asked] if asked else []) or ([default] if default else [])
        if not names and self.app:
            names = self.app.repositories()
        if len(names) == 1:
            return names[0]
        cause = (
            f"There are several repositories ({', '.join(names[:5])})" if names else "No repository is named"
        )
        raise ConfigError(f"{cause}. Pass --repo OWNER/NAME, or set GITHUB_REPOSITORY.")

    def stored(self, name: str, *, create: bool = False) -> StoredRepo:
        repositories = Repositories(self.database)
        repository = repositories.ensure(name) if create else repositories.find(name)
        if repository is None:
            raise ConfigError(
                f"Nothing is stored for {name}. Run `flakewarden sync` or `flakewarden ingest` first."
            )
        policy = self._policy(repository, repository.own_policy, repository.default_branch)
        return StoredRepo(
            repository.name, self._store(repository.id), policy, self.clock, self.settings.public_url
        )

    @contextmanager
    def connected(self, name: str) -> Iterator[ConnectedRepo]:
        with closing(self.api(name)) as api, closing(_remote(api, name)) as remote:
            yield self._connect(remote, self.app.login if self.app else remote.login())

    def require_credentials(self) -> None:
        if not self.has_credentials:
            raise ConfigError(
                "There is no GitHub token. Set GITHUB_TOKEN to one that can read Actions and write issues, "
                "or FLAKEWARDEN_APP_ID and FLAKEWARDEN_PRIVATE_KEY for an App."
            )

    def api(self, name: str) -> Api:
        """A new connection, with the credentials for that repository."""
        from github import Auth

        from flakewarden.github.api import Api, Patience

        self.require_credentials()
        token = self.settings.token.get_secret_value() if self.settings.token else ""
        auth = self.app.auth(name) if self.app else Auth.Token(token)
        interval, patience = self.policy.github.write_interval, self._patience or Patience()
        return Api(self.settings.api_url, auth, write_interval=interval, patience=patience)

    def _connect(self, remote: Remote, login: str) -> ConnectedRepo:
        info, file, error = remote.info, remote.contents.file(REPOSITORY_POLICY), None
        own_policy = file.content if file else None
        repository = Repositories(self.database).ensure(info.full_name, info.id)
        try:
            policy = self._policy(repository, own_policy, info.default_branch)
        except ConfigError as found:
            if repository.default_branch is None:
                raise  # no valid policy is known, and the wrong platforms would give a wrong list
            own_policy, error = repository.own_policy, found
            policy = self._policy(repository, own_policy, info.default_branch)

        learnt = {"default_branch": info.default_branch, "own_policy": own_policy}
        store = self._store(repository.id)
        if any(getattr(repository, key) != value for key, value in learnt.items()):
            store.update(**learnt)
        return ConnectedRepo(
            info.full_name, store, policy, self.clock, self.settings.public_url, remote, login, error
        )

    def _policy(self, repository: RepositoryRow, own: bytes | None, default_branch: str | None) -> Policy:
        source = f"{REPOSITORY_POLICY} in {repository.name}"
        policy = override_policy(self.policy, own, source) if own else self.policy
        return policy.with_default_branch(default_branch)


def _remote(api: Api, name: str) -> Remote:
    from flakewarden.github.api import Renewable
    from flakewarden.github.errors import GoneError
    from flakewarden.github.remote import Remote

    try:
        return Remote(api, name)
    except GoneError:
        if isinstance(api.auth, Renewable):
            api.auth.renew()  # the repository may now belong to another installation
        raise
