"""A GitHub App: where it is installed, and a token for each installation."""

import logging
import time
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from github import Auth
from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api, Patience, Renewable
from flakewarden.github.errors import BlockedError, GitHubError, GoneError, RateLimitedError, UnavailableError
from flakewarden.github.remote import RepositoryInfo

log = logging.getLogger(__name__)

# A token lasts an hour. Counting from its arrival needs no agreement between two clocks.
_TOKEN_SECONDS = 50 * 60
_CHECK_KEY = "Check FLAKEWARDEN_APP_ID, FLAKEWARDEN_PRIVATE_KEY and this machine's clock."


class _App(BaseModel):
    slug: str


class _Installation(BaseModel):
    id: int
    suspended_at: datetime | None = None


class _Repositories(BaseModel):
    repositories: list[RepositoryInfo]


class _Grant(BaseModel):
    token: str
    permissions: dict[str, str] = {}


_APP, _GRANT, _REPOSITORIES = TypeAdapter(_App), TypeAdapter(_Grant), TypeAdapter(_Repositories)
_INSTALLATION, _INSTALLATIONS = TypeAdapter(_Installation), TypeAdapter(list[_Installation])


class App:
    """Safe to share between threads: at worst, two of them each fetch a token."""

    def __init__(self, url: str, app_id: str, key: RSAPrivateKey, patience: Patience) -> None:
        self._url, self._patience, self._jwt = url, patience, _Jwt(app_id, key)
        self._installations: dict[str, int] = {}  # by repository, in lower case
        self._grants: dict[int, tuple[_Grant, float]] = {}  # by installation, with when to renew

    @cached_property
    def login(self) -> str:
        with self._api(self._jwt) as api:
            try:
                return f"{api.get('/app').as_(_APP).slug}[bot]"
            except GitHubError as error:
                if error.status not in (401, 404):
                    raise
                raise BlockedError(f"GitHub does not accept the App's id and key. {_CHECK_KEY}") from None

    def repositories(self) -> list[str]:
        """All that it is installed on, but for archived ones. An account that fails hides no other."""
        login = self.login  # fails with the clearest message if the key is wrong
        with self._api(self._jwt) as api:
            found = [it for reply in api.pages("/app/installations") for it in reply.as_(_INSTALLATIONS)]
        names, failures = list[str](), list[GitHubError]()
        for installation in (it.id for it in found if not it.suspended_at):
            try:
                names += self._repositories_of(installation)
            except GitHubError as error:
                failures.append(error)
        if failures and not names:
            raise failures[0]
        for failure in failures:
            log.warning("An installation of %s is left out. %s", login, failure)
        return sorted(names, key=str.lower)

    def covers(self, repository: str) -> bool:
        """Whether it is installed there now."""
        self._installations.pop(repository.lower(), None)
        try:
            self._installation(repository)
        except GoneError:
            return False
        return True

    def auth(self, repository: str) -> Renewable:
        return _InstallationToken(self, self._installation(repository))

    def permissions(self, repository: str) -> dict[str, str]:
        """What the repository's owner has granted, such as {"issues": "write"}."""
        return self.grant(self._installation(repository)).permissions

    def grant(self, installation: int) -> _Grant:
        grant, renew_at = self._grants.get(installation, (None, 0.0))
        if not grant or time.monotonic() > renew_at:
            grant = self._new_grant(installation)
            self._grants[installation] = grant, time.monotonic() + _TOKEN_SECONDS
        return grant

    def forget(self, installation: int) -> None:
        """Its token has expired or the App was installed anew, so ask again about both."""
        self._grants.pop(installation, None)
        self._installations = {
            name: it for name, it in self._installations.copy().items() if it != installation
        }

    def _installation(self, repository: str) -> int:
        if known := self._installations.get(repository.lower()):
            return known
        login = self.login
        with self._api(self._jwt) as api:
            try:
                found = api.get(f"/repos/{repository}/installation").as_(_INSTALLATION).id
            except GoneError:
                raise GoneError(
                    f"The App {login.removesuffix('[bot]')} is not installed on {repository}. "
                    "Check the name, or install it from the App's page on GitHub."
                ) from None
        self._installations[repository.lower()] = found
        return found

    def _repositories_of(self, installation: int) -> list[str]:
        with self._api(_InstallationToken(self, installation)) as api:
            replies = api.pages("/installation/repositories")
            found = [it for reply in replies for it in reply.as_(_REPOSITORIES).repositories]
        self._installations.update({it.full_name.lower(): installation for it in found})
        return [it.full_name for it in found if not it.archived]

    def _new_grant(self, installation: int) -> _Grant:
        with self._api(self._jwt) as api:
            try:
                return api.write("POST", f"/app/installations/{installation}/access_tokens", {}).as_(_GRANT)
            except (UnavailableError, RateLimitedError):
                raise
            except GitHubError as error:
                # This strikes within another request, where a 404 would mean that an issue is gone.
                self.forget(installation)
                raise BlockedError(
                    f"GitHub gives the App no token ({error.status}). "
                    "Check that it is still installed and not suspended, and that its key is still valid."
                ) from None

    def _api(self, auth: Auth.Auth) -> closing[Api]:
        return closing(Api(self._url, auth, write_interval=0, patience=self._patience))


@dataclass
class _Jwt(Auth.Auth):
    """PyGithub's own reads the key again for each signature, which takes far longer than signing."""

    app_id: str
    key: RSAPrivateKey = field(repr=False)

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        now = int(time.time())
        return jwt.encode({"iss": self.app_id, "iat": now - 60, "exp": now + 300}, self.key, "RS256")


@dataclass
class _InstallationToken(Renewable):
    app: App
    installation: int

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        return self.app.grant(self.installation).token

    def renew(self) -> None:
        self.app.forget(self.installation)
