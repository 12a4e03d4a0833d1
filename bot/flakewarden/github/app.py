"""A GitHub App: where it is installed, and a token for each installation."""

import logging
from contextlib import closing
from datetime import datetime
from functools import cached_property, partial

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from github import Auth
from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api, Patience, Renewable
from flakewarden.github.clock import GitHubClock
from flakewarden.github.errors import BlockedError, GitHubError, GoneError
from flakewarden.github.installation_token import InstallationToken
from flakewarden.github.remote import RepositoryInfo

log = logging.getLogger(__name__)

_CHECK_KEY = "Check FLAKEWARDEN_APP_ID and FLAKEWARDEN_PRIVATE_KEY."


class _App(BaseModel):
    slug: str


class _Installation(BaseModel):
    id: int
    suspended_at: datetime | None = None
    permissions: dict[str, str] = {}


class _Repositories(BaseModel):
    repositories: list[RepositoryInfo]


_APP, _REPOSITORIES = TypeAdapter(_App), TypeAdapter(_Repositories)
_INSTALLATION, _INSTALLATIONS = TypeAdapter(_Installation), TypeAdapter(list[_Installation])


class _Signature(Renewable):
    """The App's own proof of who it is, which GitHub takes only if it is dated by GitHub's clock."""

    def __init__(self, app_id: str, key: RSAPrivateKey, clock: GitHubClock) -> None:
        self._app_id, self._key, self._clock = app_id, key, clock

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        now = int(self._clock().timestamp())
        return jwt.encode({"iss": self._app_id, "iat": now - 60, "exp": now + 300}, self._key, "RS256")

    def renew(self) -> None:
        """Each request is signed anew, and the refusal has set the clock."""


class App:
    """Safe to share between threads: at worst, two of them each fetch a token."""

    def __init__(
        self, url: str, app_id: str, key: RSAPrivateKey, patience: Patience, clock: GitHubClock
    ) -> None:
        self._url, self._patience, self._clock = url, patience, clock
        self._jwt = _Signature(app_id, key, clock)
        self._installations: dict[str, int] = {}  # by repository, in lower case
        self._tokens: dict[int, InstallationToken] = {}  # by installation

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
            pages = api.pages("/app/installations")
            installations = [installation for page in pages for installation in page.as_(_INSTALLATIONS)]
        names, failures = list[str](), list[GitHubError]()
        for installation in (each.id for each in installations if not each.suspended_at):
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
        return self._token(self._installation(repository))

    def permissions(self, repository: str) -> dict[str, str]:
        """What the repository's owner has granted, such as {"issues": "write"}."""
        return self._look_up(repository).permissions

    def _token(self, installation: int) -> InstallationToken:
        if installation not in self._tokens:
            with self._api(self._jwt) as as_app:
                forget = partial(self._forget, installation)
                self._tokens[installation] = InstallationToken(as_app, installation, on_renew=forget)
        return self._tokens[installation]

    def _forget(self, installation: int) -> None:
        """Its token was refused, so the App may have been installed anew."""
        known = self._installations.copy()
        self._installations = {name: other for name, other in known.items() if other != installation}

    def _installation(self, repository: str) -> int:
        if known := self._installations.get(repository.lower()):
            return known
        found = self._installations[repository.lower()] = self._look_up(repository).id
        return found

    def _look_up(self, repository: str) -> _Installation:
        login = self.login
        with self._api(self._jwt) as api:
            try:
                return api.get(f"/repos/{repository}/installation").as_(_INSTALLATION)
            except GoneError:
                raise GoneError(
                    f"The App {login.removesuffix('[bot]')} is not installed on {repository}. "
                    "Check the name, or install it from the App's page on GitHub."
                ) from None

    def _repositories_of(self, installation: int) -> list[str]:
        with self._api(self._token(installation)) as api:
            pages = api.pages("/installation/repositories")
            repos = [repo for page in pages for repo in page.as_(_REPOSITORIES).repositories]
        self._installations.update({repo.full_name.lower(): installation for repo in repos})
        return [repo.full_name for repo in repos if not repo.archived]

    def _api(self, auth: Auth.Auth) -> closing[Api]:
        return closing(Api(self._url, auth, write_interval=0, patience=self._patience, clock=self._clock))
