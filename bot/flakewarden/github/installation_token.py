"""The token of one installation of an App. PyGithub fetches it, and renews it before it expires."""

import json
import threading
from collections.abc import Callable

import requests
from github import Auth, GithubException

from flakewarden.github.api import Api, Renewable, Reply
from flakewarden.github.errors import BlockedError, GitHubError, RateLimitedError, UnavailableError


class InstallationToken(Renewable):
    """Adds what PyGithub's lacks: renewal after a 401, our errors, and sharing between threads."""

    def __init__(self, as_app: Api, installation: int, *, on_renew: Callable[[], None]) -> None:
        self._as_app, self._installation, self._on_renew = as_app, installation, on_renew
        self._lock = threading.Lock()
        self._auth = self._new_auth()

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        try:
            with self._lock:
                return self._fetch()
        except (UnavailableError, RateLimitedError):
            raise
        except GitHubError as error:
            # This strikes within another request, where a 404 would mean that an issue is gone.
            self.renew()
            raise BlockedError(
                f"GitHub gives the App no token ({error.status}). "
                "Check that it is still installed and not suspended, and that its key is still valid."
            ) from None

    def renew(self) -> None:
        self._auth = self._new_auth()
        self._on_renew()

    def _new_auth(self) -> Auth.AppInstallationAuth:
        app_auth = self._as_app.auth
        assert isinstance(app_auth, Auth.AppAuth)
        return app_auth.get_installation_auth(self._installation, requester=self._as_app.requester)

    def _fetch(self) -> str:
        request = f"POST /app/installations/{self._installation}/access_tokens"
        try:
            if token := self._auth.token:
                return token
        except GithubException as error:
            self._as_app.check(Reply(request, error.status, error.headers or {}, json.dumps(error.data)))
        except (requests.RequestException, RuntimeError, ValueError) as error:
            raise self._as_app.no_answer(request, error) from None
        self._auth = self._new_auth()  # PyGithub would keep the answer
        raise UnavailableError(f"The answer to {request} holds no token. Check GITHUB_API_URL.")
