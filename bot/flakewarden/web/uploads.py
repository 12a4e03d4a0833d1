"""POST /api/repos/{owner}/{repo}/reports."""

import asyncio
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from flakewarden.collect.ingest import Upload, ingest
from flakewarden.context import Newcomer, Warden
from flakewarden.db.database import StorageError
from flakewarden.errors import FlakewardenError
from flakewarden.reports import Source
from flakewarden.service.daemon import Service
from flakewarden.service.task import consider_soon
from flakewarden.web.bodies import MIB, Bodies
from flakewarden.web.guards import bearer

_PARSED_AT_ONCE = 2  # each may take some hundred megabytes
_HELD_AT_ONCE = 10  # of the largest size, in the temporary folder
_WAIT_SECONDS = 300
_BODY = {"required": True, "content": {"application/octet-stream": {}}}


class UploadOptions(BaseModel):
    # A misspelt `branch` would turn a pull request's results into trunk's.
    model_config = ConfigDict(extra="forbid")

    job: str = Field(description="The job's name, which gives its platforms.")
    sha: str = Field(description="The commit that was tested.")
    branch: str | None = Field(None, description="Default: where GitHub ran the commit, else trunk.")
    pull_request: bool = Field(False, description="Whether it built a pull request, which is never trunk.")
    at: datetime | None = Field(None, description="When the job ended, in ISO 8601. Default: now.")
    started_at: datetime | None = Field(
        None, description="When its run began. Default: its reports' first date."
    )
    run: str | None = Field(None, description="The run. Default: one of its own.")
    attempt: int = Field(1, description="Which attempt of that run.")
    url: str = Field("", description="A link to the job.")
    link: str = Field("", description="Another name for url.")


class Receipt(BaseModel):
    repository: str
    stored: bool = Field(description="False if these reports already were.")
    reports: int
    results: int
    warnings: list[str]


def routes(service: Service) -> APIRouter:
    router, warden, parsing = APIRouter(), service.warden, asyncio.Semaphore(_PARSED_AT_ONCE)
    mib = warden.settings.max_upload_mib
    too_large = f"The body passes the limit of {mib:,} MiB. Zip it, or raise FLAKEWARDEN_MAX_UPLOAD_MIB."
    bodies = Bodies(mib * MIB, _HELD_AT_ONCE * mib * MIB, _WAIT_SECONDS, too_large)

    @router.post(
        "/api/repos/{owner}/{repo}/reports",
        summary="Upload one job's reports",
        dependencies=[Depends(bearer(warden.settings.upload_token, "FLAKEWARDEN_UPLOAD_TOKEN"))],
        openapi_extra={"requestBody": _BODY},
        responses={
            400: {"description": "The body holds no report, or an option is wrong."},
            404: {"description": "The server does not look after the repository."},
            413: {"description": "The body is too large."},
        },
    )
    async def upload(
        request: Request, owner: str, repo: str, options: Annotated[UploadOptions, Query()]
    ) -> Receipt:
        """The body is a report or a zip. Sent twice, it counts once. Takes the upload token."""
        name = f"{owner}/{repo}"
        if not await run_in_threadpool(_may_upload, warden, name):
            raise HTTPException(
                404, f"This server does not look after {name}. Check the name, or add it to `repositories`."
            )
        with TemporaryDirectory(prefix="flakewarden-") as folder:
            path = Path(folder, "upload")
            with path.open("wb") as file:
                async with bodies.receiving(request, file.write), parsing:
                    file.flush()
                    return await run_in_threadpool(_store, service, name, path, options)

    return router


def _may_upload(warden: Warden, name: str) -> bool:
    """A mistyped name must not start a repository of its own."""
    selection = warden.repositories

    def is_ours() -> bool:
        return selection.is_ours(selection.present_name(name), Newcomer.ASK_GITHUB)

    return is_ours() or (selection.follow_rename(name) and is_ours())


def _store(service: Service, name: str, path: Path, options: UploadOptions) -> Receipt:
    repo = service.warden.stored(name, create=True)
    upload = Upload(**options.model_dump(exclude={"url", "link"}), url=options.url or options.link)
    try:
        ingested = ingest(repo, [Source(path, "the upload")], upload)
    except StorageError:
        raise
    except FlakewardenError as error:
        raise HTTPException(400, str(error)) from None
    if ingested.stored and service.warden.credentials.are_set:
        consider_soon(service.queue, repo.name)
    report = ingested.report
    return Receipt(
        repository=repo.name,
        stored=ingested.stored,
        reports=report.files,
        results=report.size,
        warnings=list(report.warnings),
    )
