"""GitHub Apps and their installations."""

from __future__ import annotations

import functools
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .issues import IssueHolder
from .world import World

Permissions = Mapping[str, str]
"""For each area, such as "issues": "read" or "write"."""

AMPLE_PERMISSIONS: Permissions = {
    "actions": "write",
    "checks": "write",
    "contents": "write",
    "issues": "write",
    "metadata": "read",
    "pull_requests": "write",
}


@functools.cache
def key_pair() -> tuple[str, str]:
    """A private and a public key, as PEM. Making them is slow, so all Apps of a process share them."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


@dataclass(eq=False, kw_only=True)
class SandboxApp:
    world: World = field(repr=False)
    id: int
    slug: str
    created_at: datetime
    permissions: Permissions
    events: list[str] = field(default_factory=list)
    public_key: str = field(default="", repr=False)
    private_key: str = field(default="", repr=False)
    """Empty for GitHub Actions, which is an App too."""
    webhook_secret: str = field(default_factory=secrets.token_hex, repr=False)
    installations: list[Installation] = field(default_factory=list)

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def client_id(self) -> str:
        return f"Iv1.{self.id:x}"

    def install(self, repo: IssueHolder, *, permissions: Permissions | None = None) -> Installation:
        """Add a repository to the installation on its owner's account, which is made if need be.

        `permissions` is what that account grants, where it is not what the App asks for.
        """
        with self.world.lock:
            installation = next((each for each in self.installations if each.account == repo.owner), None)
            if not installation:
                installation = Installation(
                    app=self,
                    id=self.world.next_id(),
                    account=repo.owner,
                    permissions=self.permissions,
                    created_at=self.world.now(),
                )
                self.installations.append(installation)
            if permissions is not None:
                installation.permissions = permissions
            if repo not in installation.repos:
                installation.repos.append(repo)
            return installation


@dataclass(eq=False, kw_only=True)
class Installation:
    app: SandboxApp = field(repr=False)
    id: int
    account: str
    permissions: Permissions
    created_at: datetime
    repos: list[IssueHolder] = field(default_factory=list)
    suspended_at: datetime | None = None

    def remove(self, repo: IssueHolder) -> None:
        with self.app.world.lock:
            self.repos.remove(repo)

    def suspend(self) -> None:
        self.suspended_at = self.app.world.now()

    def uninstall(self) -> None:
        """Remove the App from the account. Its tokens stop working at once."""
        with self.app.world.lock:
            self.app.installations.remove(self)
