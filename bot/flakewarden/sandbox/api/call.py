"""One request as a route sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..messages import Refusal, Request
from ..state.apps import SandboxApp
from ..state.hub import Hub, Token
from ..state.repository import SandboxRepository
from ..storage import Storage
from . import auth
from .fields import Fields, invalid, parse_json

T = TypeVar("T")


def found(record: T | None) -> T:
    if record is None:
        raise Refusal(404, "Not Found")
    return record


def not_for_apps() -> Refusal:
    return Refusal(403, "Resource not accessible by integration")


@dataclass
class Call:
    request: Request
    hub: Hub
    storage: Storage

    @cached_property
    def token(self) -> Token:
        return auth.token_of(self.request, self.hub)

    @cached_property
    def app(self) -> SandboxApp:
        return auth.app_of(self.request, self.hub)

    @cached_property
    def fields(self) -> Fields:
        return Fields(parse_json(self.request.body))

    @property
    def writes(self) -> bool:
        return self.request.method != "GET"

    def option(self, name: str, choices: Collection[str]) -> str:
        """A query parameter that must be one of `choices`. The first is its default."""
        value = self.request.query.get(name, next(iter(choices)))
        if value not in choices:
            raise invalid(name, f"is not one of {', '.join(choices)}")
        return value

    def require_permission(self, area: str) -> None:
        """Refuse an App's token that may not read the area or, if this call writes, write to it."""
        if not self.token.installation:
            return
        granted = {"metadata": "read", **self.token.installation.permissions}.get(area)
        needed = "write" if self.writes else "read"
        if granted not in (needed, "write"):
            refusal = not_for_apps()
            refusal.response.headers["x-accepted-github-permissions"] = f"{area}={needed}"
            raise refusal

    def can_push(self, repo: SandboxRepository) -> bool:
        """Roles bind only people: an App is held to its permissions instead."""
        return bool(self.token.installation) or repo.can_push(self.token.login)

    def require_push(self, repo: SandboxRepository) -> None:
        if not self.can_push(repo):
            raise Refusal(403, "Must have push access to repository")
