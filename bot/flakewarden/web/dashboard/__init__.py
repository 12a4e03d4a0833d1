"""The dashboard: pages rendered on the server, from the database alone, with no script."""

from collections.abc import Callable

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from flakewarden.context import Warden
from flakewarden.errors import FlakewardenError
from flakewarden.insights.overview_cache import OverviewCache
from flakewarden.web.dashboard import login
from flakewarden.web.dashboard.access import SignIn, host_of
from flakewarden.web.dashboard.pages import NotFoundError, Pages
from flakewarden.web.dashboard.rendering import ASSETS, asset, refusal
from flakewarden.web.server import is_loopback

View = Callable[[Request], Response]


def mount_dashboard(app: FastAPI, warden: Warden, *, token: str | None) -> OverviewCache:
    """With no token it is open, but only to a browser that asks for a loopback address."""
    overviews = OverviewCache(warden)
    pages = Pages(warden, overviews)
    access = SignIn(token, warden.clock, warden.settings.public_url) if token else None
    for path, view in (
        ("/", pages.home),
        ("/repos/{owner}/{repo}", pages.repository),
        ("/repos/{owner}/{repo}/test", pages.test),
    ):
        app.add_route(path, _guarded(view, access), include_in_schema=False)
    for name in ASSETS:
        app.add_route(f"/static/{name}", asset, include_in_schema=False)
    if access:
        app.include_router(login.routes(access))
    app.router.default = _not_found(otherwise=app.router.default)
    return overviews


def _not_found(*, otherwise: ASGIApp) -> ASGIApp:
    """A browser gets a page, and a program its JSON."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        reply = otherwise
        if scope["type"] == "http" and "text/html" in (request := Request(scope)).headers.get("accept", ""):
            reply = refusal(
                request, 404, "Not found", "There is no page at this address. Check its spelling."
            )
        await reply(scope, receive, send)

    return answer


def _guarded(view: View, access: SignIn | None) -> View:
    def answer(request: Request) -> Response:
        if access and not access.admits(request):
            return login.prompt(request)
        # Any site can point a name of its own at 127.0.0.1, and then read what is served there.
        if not access and not is_loopback(host_of(request)):
            cure = "Open it as localhost or 127.0.0.1, or set FLAKEWARDEN_API_TOKEN to give it a login."
            return refusal(request, 403, "This dashboard is for its own machine", cure)
        request.state.signed_in = access is not None
        try:
            return view(request)
        except NotFoundError as error:
            return refusal(request, 404, "Not found", str(error))
        except FlakewardenError as error:
            return refusal(request, 503, "This page cannot be shown", str(error))

    return answer
