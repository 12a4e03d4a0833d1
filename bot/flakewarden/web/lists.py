"""GET /api/repos/{owner}/{repo}/disabled. It never asks GitHub, so it outlasts an outage."""

import asyncio
import hashlib
import json
import time
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from flakewarden.context import Newcomer, Warden
from flakewarden.db.database import StorageError
from flakewarden.issues.disabled_list import disabled_list
from flakewarden.issues.list_format import Format
from flakewarden.quarantine.issue_cache import cached_issues
from flakewarden.web.guards import bearer

# Any process may change the list, so a copy is trusted only this long.
_FRESH_SECONDS = 0.5


def routes(warden: Warden) -> APIRouter:
    router, lists = APIRouter(), _Lists(warden)

    @router.get(
        "/api/repos/{owner}/{repo}/disabled",
        summary="Get the disabled list",
        dependencies=[Depends(bearer(warden.settings.api_token, "FLAKEWARDEN_API_TOKEN"))],
        responses={
            304: {"description": "The list is still the one that If-None-Match names."},
            404: {"description": "The server does not know the repository."},
            503: {"description": "Its issues have not been read."},
        },
    )
    async def disabled(
        request: Request,
        owner: str,
        repo: str,
        form: Annotated[
            Format, Query(alias="format", description=f"One of {', '.join(Format)}.")
        ] = Format.FLAKEWARDEN,
    ) -> Response:
        """The list as of the last whole read of the issues, with an ETag. Takes the API token."""
        found = await lists.get(f"{owner}/{repo}", form)
        headers = {"ETag": f"W/{found.tag}", "Cache-Control": "private, no-cache"}
        known = request.headers.get("if-none-match", "")
        if found.tag in known or known == "*":
            return Response(status_code=304, headers=headers)
        return Response(found.body, media_type="application/json", headers=headers)

    return router


@dataclass(frozen=True)
class _List:
    body: bytes
    tag: str
    source: object  # all that it was made from
    checked_at: float


class _Lists:
    def __init__(self, warden: Warden) -> None:
        self._warden = warden
        self._made: dict[tuple[str, Format], _List] = {}
        self._making = asyncio.Lock()  # a crowd of jobs that start together costs one read

    async def get(self, name: str, form: Format) -> _List:
        key = name.lower(), form
        if fresh := self._fresh(key):
            return fresh
        async with self._making:
            if not self._fresh(key):
                try:
                    self._made[key] = await run_in_threadpool(self._make, name, form)
                except StorageError:
                    if key not in self._made:
                        raise
                    self._made[key] = replace(self._made[key], checked_at=time.monotonic())
                except HTTPException:
                    self._made.pop(key, None)
                    raise
            return self._made[key]

    def _fresh(self, key: tuple[str, Format]) -> _List | None:
        found = self._made.get(key)
        return found if found and time.monotonic() - found.checked_at < _FRESH_SECONDS else None

    def _make(self, name: str, form: Format) -> _List:
        warden = self._warden
        repository = warden.storage.repositories.find(name)
        # Nothing would turn back on the tests of one that is no longer named.
        if not warden.repositories.is_ours(warden.repositories.present_name(name), Newcomer.REFUSE):
            raise HTTPException(404, f"This server does not sync {name}. Check the name, and its log.")
        if not repository or not repository.issues_read_at:
            raise HTTPException(
                503,
                f"The issues of {name} have not been read yet, or the App was removed from it. "
                "Try again shortly, or check the server's log.",
            )
        repo = warden.stored(name)
        # Fetching the issues costs far less than parsing them.
        source, old = (repository, repo.store.issues.all()), self._made.get((name.lower(), form))
        if old and old.source == source:
            return replace(old, checked_at=time.monotonic())
        issues = cached_issues(repo).issues
        data = disabled_list(repo.name, issues, repo.policy.platforms, repository.issues_read_at, form)
        # A read that found nothing new leaves the tag as it was.
        digest = hashlib.sha256(json.dumps(data | {"generated_at": None}).encode()).hexdigest()
        return _List(json.dumps(data).encode(), f'"{digest[:32]}"', source, time.monotonic())
