"""Puts the routes together. Every refusal is JSON with one sentence or two: {"detail": "…"}."""

import logging
from collections.abc import Iterator
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from flakewarden.context import Warden
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.insights.overview_cache import WARM_EVERY
from flakewarden.service.daemon import Service
from flakewarden.web import guards, health, lists, reference, uploads, webhooks
from flakewarden.web.dashboard import mount_dashboard
from flakewarden.web.dashboard.access import SignIn

log = logging.getLogger(__name__)


class ErrorReply(BaseModel):
    detail: str


def create_app(service: Service, *, loopback: bool) -> FastAPI:
    """`loopback` says that only this machine can reach the port."""
    warden, settings = service.warden, service.warden.settings
    token = settings.api_token.get_secret_value() if settings.api_token else None
    viewer = _viewer(warden, loopback=loopback)
    app = FastAPI(
        title="flakewarden",
        version=version("flakewarden"),
        description='Send a token as "Authorization: Bearer TOKEN". A route whose secret is unset is off.',
        responses={
            "4XX": {"model": ErrorReply, "description": "A refusal, with its cause and cure in detail."}
        },
        openapi_url=None,  # `reference` serves it, behind a guard
        exception_handlers={
            RequestValidationError: _wrong_option,
            FlakewardenError: _failure,
            OSError: _failure,
        },
    )
    for router in (
        lists.routes(warden),
        uploads.routes(service),
        webhooks.routes(service),
        health.routes(service, viewer),
        reference.routes(app, viewer),
    ):
        app.include_router(router)
    app.state.has_api = True  # the demo's dashboard has none to link to
    if token or loopback:
        overviews = mount_dashboard(app, warden, token=token)
        service.repeat(overviews.warm, every=WARM_EVERY)
    if not token:
        app.middleware("http")(guards.refuse_proxied_viewers)
    return app


def create_metrics_app(service: Service, *, loopback: bool) -> FastAPI:
    """Only /metrics and /healthz, for a process that serves nothing else."""
    app = FastAPI(openapi_url=None, exception_handlers={FlakewardenError: _failure})
    app.include_router(health.routes(service, _viewer(service.warden, loopback=loopback)))
    if not service.warden.settings.api_token:
        app.middleware("http")(guards.refuse_proxied_viewers)
    return app


def _viewer(warden: Warden, *, loopback: bool) -> guards.Guard:
    token, public_url = warden.settings.api_token, warden.settings.public_url
    access = SignIn(token.get_secret_value(), warden.clock, public_url) if token else None
    return guards.viewer(access, loopback=loopback)


def what_is_off(warden: Warden, *, loopback: bool) -> Iterator[str]:
    settings, viewing = warden.settings, "" if loopback else ", the dashboard and metrics"
    for secret, variable, what in (
        (warden.credentials.are_set, "GITHUB_TOKEN or an App", "syncing"),
        (settings.webhook_secret, "FLAKEWARDEN_WEBHOOK_SECRET", "webhooks"),
        (settings.api_token, "FLAKEWARDEN_API_TOKEN", f"the list{viewing}"),
        (settings.upload_token, "FLAKEWARDEN_UPLOAD_TOKEN", "uploads"),
    ):
        if not secret:
            yield f"Off for want of {variable}: {what}."


async def _wrong_option(_: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    causes = {"missing": "is missing", "extra_forbidden": "is unknown"}
    cause = causes.get(problem["type"], f"is not valid ({problem['msg']})")
    return JSONResponse({"detail": f"The parameter {problem['loc'][-1]} {cause}. See /docs."}, 400)


async def _failure(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ConfigError):
        return JSONResponse({"detail": str(error)}, 400)
    log.error("%s", error)  # it may name the database's host, which is for the operator alone
    return JSONResponse({"detail": "The server cannot do that now. Try again, or check its log."}, 503)
