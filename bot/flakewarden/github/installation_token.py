"""The token of one installation of an App, renewed before it expires."""

import threading
from collections.abc import Callable
from datetime import timedelta

from pydantic import AwareDatetime, BaseModel, SecretStr, TypeAdapter

from flakewarden.github.api import Api, Renewable
from flakewarden.github.errors import BlockedError, GitHubError, RateLimitedError, UnavailableError

_RENEW_BEFORE = timedelta(minutes=1)


class _Grant(BaseModel):
    token: SecretStr
    expires_at: AwareDatetime


_GRANT = TypeAdapter(_Grant)


class InstallationToken(Renewable):
    """Unlike PyGithub's, it goes by GitHub's clock, is renewed after a 401, and threads may share it."""

    def __init__(self, as_app: Api, installation: int, *, on_renew: Callable[[], None]) -> None:
        self._as_app, self._installation, self._on_renew = as_app, installation, on_renew
        self._lock = threading.Lock()
        self._grant: _Grant | None = None

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        with self._lock:
            grant = self._grant
            if not grant or grant.expires_at - _RENEW_BEFORE <= self._as_app.clock():
                grant = self._grant = self._fetch()
        return grant.token.get_secret_value()

    def renew(self) -> None:
        self._grant = None
        self._on_renew()

    def _fetch(self) -> _Grant:
        path = f"/app/installations/{self._installation}/access_tokens"
        try:
            return self._as_app.write("POST", path, {}).as_(_GRANT)
        except (UnavailableError, RateLimitedError):
            raise
        except GitHubError as error:
            # This strikes within another request, where a 404 would mean that an issue is gone.
            self.renew()
            raise BlockedError(
                f"GitHub gives the App no token ({error.status}). "
                "Check that it is still installed and not suspended, and that its key is still valid."
            ) from None
