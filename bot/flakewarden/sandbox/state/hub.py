"""All that one GitHub holds: repositories, Apps and tokens."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from .apps import AMPLE_PERMISSIONS, Installation, Permissions, SandboxApp, key_pair
from .quota import Quota
from .repository import SandboxRepository
from .world import World


@dataclass(frozen=True)
class Token:
    """Who a token acts as. A person's has no installation, and may do what that person may."""

    login: str
    installation: Installation | None = None
    expires_at: datetime | None = None


class Hub(World):
    def __init__(self) -> None:
        super().__init__()
        self.repositories: list[SandboxRepository] = []
        self.apps: list[SandboxApp] = []
        self.tokens: dict[str, Token] = {}
        self.manifest_codes: dict[str, SandboxApp] = {}
        self.quota = Quota(self)
        self.user = "warden"
        """The admin of every repository."""
        self.token = self.personal_token(self.user)
        self._actions = SandboxApp(
            world=self,
            id=self.next_id(),
            slug="github-actions",
            created_at=self.now(),
            permissions=AMPLE_PERMISSIONS,
        )

    @property
    def rate_limit(self) -> int:
        """The requests left this hour, for all tokens together. It may be set, above 5,000 too."""
        return self.quota.window().remaining

    @rate_limit.setter
    def rate_limit(self, remaining: int) -> None:
        with self.lock:
            window = self.quota.window()
            window.remaining, window.limit = remaining, max(remaining, window.limit)

    def add_repository(self, full_name: str, default_branch: str = "main") -> SandboxRepository:
        with self.lock:
            repo = SandboxRepository(self, full_name, default_branch)
            repo.collaborators[self.user] = "admin"
            self.repositories.append(repo)
            return repo

    def find_repository(self, full_name: str) -> SandboxRepository | None:
        """The repository that has this name, in any letter case, or else one that once had it."""
        wanted = full_name.lower()
        named = [repo for repo in self.repositories if repo.full_name.lower() == wanted]
        renamed = [repo for repo in self.repositories if wanted in map(str.lower, repo.former_names)]
        return next(iter(named + renamed), None)

    def add_app(
        self, *, slug: str = "flakewarden", permissions: Permissions = AMPLE_PERMISSIONS
    ) -> SandboxApp:
        """Register an App. Sign its JWTs with `app.private_key`."""
        private_key, public_key = key_pair()
        with self.lock:
            app = SandboxApp(
                world=self,
                id=self.next_id(),
                slug=slug,
                created_at=self.now(),
                permissions=permissions,
                public_key=public_key,
                private_key=private_key,
            )
            self.apps.append(app)
            return app

    def personal_token(self, login: str) -> str:
        """A token that may do what `repo.collaborators` allows this person."""
        return self.grant(Token(login))

    def actions_token(self, repo: SandboxRepository, *, permissions: Permissions = AMPLE_PERMISSIONS) -> str:
        """A workflow's `GITHUB_TOKEN`, which acts as github-actions[bot] in one repository."""
        with self.lock:
            installation = Installation(
                app=self._actions,
                id=self.next_id(),
                account=repo.owner,
                permissions=permissions,
                created_at=self.now(),
                repos=[repo],
            )
            self._actions.installations.append(installation)
            return self.grant(Token(self._actions.login, installation))

    def grant(self, token: Token) -> str:
        secret = ("ghs_" if token.installation else "ghp_") + secrets.token_hex(18)
        self.tokens[secret] = token
        return secret
