"""What every API request goes through on its way to a route, and back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from ..messages import Refusal, Request, Response
from ..state.apps import Installation
from ..state.hub import Hub
from ..state.repository import SandboxRepository
from ..storage import Storage
from . import rate_limits
from .call import Call, found
from .routing import Route, match

API_VERSION = "2022-11-28"


@dataclass(frozen=True)
class Gateway:
    hub: Hub
    storage: Storage
    routes: Sequence[Route]

    def __call__(self, request: Request) -> Response:
        with self.hub.lock:
            try:
                return self._answer(Call(request, self.hub, self.storage))
            except Refusal as refusal:
                return refusal.response

    def _answer(self, call: Call) -> Response:
        if call.request.headers.get("x-github-api-version", API_VERSION) != API_VERSION:
            raise Refusal(400, f"The only API version served here is {API_VERSION}.")
        route, arguments = found(match(self.routes, self._by_name(call.request)))
        if route.credential == "token":
            return self._metered(call, route, arguments)
        if route.credential == "jwt":
            arguments["app"] = call.app
        return route.view(call, **arguments)

    def _metered(self, call: Call, route: Route, arguments: dict[str, Any]) -> Response:
        installation = call.token.installation  # a bad token is refused here, before anything is counted
        window = self.hub.quota.window()
        if window.remaining <= 0:
            raise rate_limits.exhausted(window)
        try:
            if "repo" in arguments:
                arguments["repo"] = self._open_repository(call, arguments["repo"], installation)
            if route.permission:
                call.require_permission(route.permission)
            response = route.view(call, **arguments)
        except Refusal as refusal:
            response = refusal.response
        window.remaining -= 1
        response.headers |= rate_limits.headers(window)
        return response

    def _by_name(self, request: Request) -> Request:
        """Spell `/repositories/ID`, where renamed repositories redirect to, as `/repos/OWNER/NAME`."""
        by_id = re.fullmatch(r"/repositories/([0-9]+)(.*)", request.path)
        if not by_id:
            return request
        repo = found(next((repo for repo in self.hub.repositories if repo.id == int(by_id[1])), None))
        return replace(request, path=f"/repos/{repo.full_name}{by_id[2]}")

    def _open_repository(self, call: Call, name: str, installation: Installation | None) -> SandboxRepository:
        repo = found(self.hub.find_repository(name))
        if installation and repo not in installation.repos:
            raise Refusal(404, "Not Found")
        if repo.full_name.lower() != name.lower():
            rest = re.sub("^/repos/[^/]+/[^/]+", "", call.request.path)
            url = f"{self.hub.url}/repositories/{repo.id}{rest}?{urlencode(call.request.query)}".rstrip("?")
            raise Refusal(
                307 if call.writes else 301, "Moved Permanently", headers={"Location": url}, url=url
            )
        if repo.archived and call.writes:
            raise Refusal(403, "Repository was archived so is read-only.")
        return repo
