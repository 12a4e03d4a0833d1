"""Puts the routes together."""

from collections.abc import Iterator
from importlib.metadata import version

from fastapi import FastAPI
from pydantic import BaseModel

from flakewarden.context import Warden
from flakewarden.insights.overview_cache import WARM_EVERY, OverviewCache
from flakewarden.service.daemon import Service
from flakewarden.web import dashboard, health, lists, refusals, uploads, webhooks
from flakewarden.web.viewers import Viewers, expects_outsiders


class ErrorReply(BaseModel):
    detail: str


def create_app(service: Service, *, loopback: bool) -> FastAPI:
    """`loopback` says that the port is bound to a loopback address."""
    warden = service.warden
    viewers, overviews = _viewers(warden, loopback=loopback), OverviewCache(warden)
    app = FastAPI(
        title="flakewarden",
        version=version("flakewarden"),
        description='Send a token as "Authorization: Bearer TOKEN". A route whose secret is unset is off.',
        responses={
            "4XX": {"model": ErrorReply, "description": "A refusal, with its cause and cure in detail."}
        },
        openapi_url=None,  # the dashboard serves it, to viewers only
        exception_handlers=dict.fromkeys(refusals.EXPECTED, refusals.as_page_or_json),
    )
    app.include_router(lists.routes(warden))
    app.include_router(uploads.routes(service))
    app.include_router(webhooks.routes(service))
    app.include_router(health.routes(service, viewers))
    app.include_router(dashboard.routes(warden, overviews, viewers))
    if not viewers.are_none:
        service.repeat(overviews.warm, every=WARM_EVERY)
    return app


def create_metrics_app(service: Service, *, loopback: bool) -> FastAPI:
    """Only /metrics and /healthz, for a process that serves nothing else."""
    app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys(refusals.EXPECTED, refusals.as_json))
    app.include_router(health.routes(service, Viewers(service.warden, is_private=loopback)))
    return app


def what_is_off(warden: Warden, *, loopback: bool) -> Iterator[str]:
    settings = warden.settings
    viewing = ", the dashboard and metrics" if _viewers(warden, loopback=loopback).are_none else ""
    for secret, variable, what in (
        (warden.credentials.are_set, "GITHUB_TOKEN or an App", "syncing"),
        (settings.webhook_secret, "FLAKEWARDEN_WEBHOOK_SECRET", "webhooks"),
        (settings.api_token, "FLAKEWARDEN_API_TOKEN", f"the list{viewing}"),
        (settings.upload_token, "FLAKEWARDEN_UPLOAD_TOKEN", "uploads"),
    ):
        if not secret:
            yield f"Off for want of {variable}: {what}."


def _viewers(warden: Warden, *, loopback: bool) -> Viewers:
    return Viewers(warden, is_private=loopback and not expects_outsiders(warden.settings))
