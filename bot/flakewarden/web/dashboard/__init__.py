"""The dashboard: pages rendered on the server, from the database alone, with no script."""

from fastapi import APIRouter, Depends

from flakewarden.context import Warden
from flakewarden.insights.overview_cache import OverviewCache
from flakewarden.web.dashboard import login
from flakewarden.web.dashboard.guesses import Guesses
from flakewarden.web.dashboard.pages import Pages, api_description, api_reference
from flakewarden.web.dashboard.rendering import ASSETS, asset
from flakewarden.web.viewers import Viewers


def routes(warden: Warden, overviews: OverviewCache, viewers: Viewers) -> APIRouter:
    router, pages = APIRouter(include_in_schema=False), Pages(warden, overviews)
    for path, page in (
        ("/", pages.home),
        ("/repos/{owner}/{repo}", pages.repository),
        ("/repos/{owner}/{repo}/test", pages.test),
        ("/docs", api_reference),
        ("/openapi.json", api_description),
    ):
        router.add_api_route(path, page, methods=["GET", "HEAD"], dependencies=[Depends(viewers.guard)])
    for name in ASSETS:
        router.add_api_route(f"/static/{name}", asset, methods=["GET", "HEAD"])
    if viewers.sign_in:
        router.include_router(login.routes(viewers.sign_in, Guesses(warden.clock)))
    return router
