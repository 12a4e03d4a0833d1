"""Connects to GitHub, with a token or as an App.

GitHub's libraries take a third of a second to import, so they wait until a connection is made.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from flakewarden.context.repo import Clock
from flakewarden.errors import ConfigError
from flakewarden.github.budget import Allowance, Budget, Priority
from flakewarden.github.clock import GitHubClock
from flakewarden.settings import Settings

if TYPE_CHECKING:
    from flakewarden.github.api import Api, Patience
    from flakewarden.github.app import App
    from flakewarden.github.remote import Remote


class Credentials:
    def __init__(
        self, settings: Settings, *, write_interval: float, patience: Patience | None, clock: Clock
    ) -> None:
        self.clock = GitHubClock(clock)
        self._settings, self._write_interval, self._patience = settings, write_interval, patience
        self._allowances: dict[object, Allowance] = {}  # by the App's installation; a token has one
        self._login: str | None = None

    @property
    def are_set(self) -> bool:
        return bool(self._settings.token or self._settings.app_id)

    def require(self) -> None:
        if not self.are_set:
            raise ConfigError(
                "There is no GitHub token. Set GITHUB_TOKEN to one that can read Actions and write issues, "
                "or FLAKEWARDEN_APP_ID and FLAKEWARDEN_PRIVATE_KEY for an App."
            )

    @cached_property
    def app(self) -> App | None:
        """The GitHub App, if one is set. It goes before a token."""
        settings = self._settings
        if not settings.app_id:
            return None
        from flakewarden.github.api import Patience
        from flakewarden.github.app import App

        return App(
            settings.api_url,
            settings.app_id,
            settings.signing_key(),
            self._patience or Patience(),
            self.clock,
        )

    def api(self, name: str, priority: Priority = Priority.LIST) -> Api:
        """A new connection, with the credentials for that repository."""
        from github import Auth

        from flakewarden.github.api import Api, Patience

        self.require()
        token = self._settings.token.get_secret_value() if self._settings.token else ""
        auth = self.app.auth(name) if self.app else Auth.Token(token)
        patience = self._patience or Patience()
        allowance = self._allowances.setdefault(auth if self.app else None, Allowance(self.clock))
        return Api(
            self._settings.api_url,
            auth,
            write_interval=self._write_interval,
            patience=patience,
            clock=self.clock,
            budget=Budget(allowance, priority),
        )

    @contextmanager
    def remote(self, name: str, priority: Priority = Priority.LIST) -> Iterator[Remote]:
        with closing(self.api(name, priority)) as api, closing(_open_remote(api, name)) as remote:
            yield remote

    def login(self, remote: Remote) -> str:
        """The account that the bot acts as."""
        if self.app:
            return self.app.login
        self._login = self._login or remote.login()
        remote.api.budget.allowance.is_shared = self._login.endswith("[bot]")  # a workflow's own token
        return self._login


def _open_remote(api: Api, name: str) -> Remote:
    from flakewarden.github.api import Renewable
    from flakewarden.github.errors import GoneError
    from flakewarden.github.remote import Remote

    try:
        return Remote(api, name)
    except GoneError:
        if isinstance(api.auth, Renewable):
            api.auth.renew()  # the repository may now belong to another installation
        raise
