"""GET /openapi.json, and GET /docs to read it. FastAPI's own page would run a script from another site."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader

from flakewarden.web.guards import Guard

_NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def routes(app: FastAPI, viewer: Guard) -> APIRouter:
    router = APIRouter(dependencies=[Depends(viewer)], include_in_schema=False)
    templates = Environment(loader=PackageLoader("flakewarden.web", "."), autoescape=True)

    @router.get("/openapi.json")
    def description() -> JSONResponse:
        return JSONResponse(app.openapi())

    @router.get("/docs")
    def page() -> HTMLResponse:
        return HTMLResponse(
            templates.get_template("reference.html").render(app.openapi()), headers=_NO_SCRIPTS
        )

    return router
