"""What an error is answered with. A browser gets a page, and a program JSON: {"detail": "…"}."""

import logging
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.web.dashboard import login
from flakewarden.web.dashboard.rendering import refusal

log = logging.getLogger(__name__)

EXPECTED = (HTTPException, RequestValidationError, FlakewardenError, OSError)

_FOR_PROGRAMS = ("/api/", "/webhooks/")  # some HTTP libraries ask for HTML by default


async def as_json(request: Request, error: Exception) -> Response:
    refused = _explained(request, error)
    return JSONResponse({"detail": refused.detail}, refused.status_code, refused.headers)


async def as_page_or_json(request: Request, error: Exception) -> Response:
    wants_html = "text/html" in request.headers.get("accept", "")
    if not wants_html or request.scope["path"].startswith(_FOR_PROGRAMS):
        return await as_json(request, error)
    refused = _explained(request, error)
    status = HTTPStatus(refused.status_code)
    if status is HTTPStatus.UNAUTHORIZED:
        return login.prompt(request)
    response = refusal(request, status, status.phrase.capitalize(), refused.detail)
    response.headers.update(refused.headers or {})
    return response


def _explained(request: Request, error: Exception) -> HTTPException:
    match error:
        case HTTPException(detail=HTTPStatus.NOT_FOUND.phrase):  # the router's own
            return HTTPException(404, "There is nothing at this address. Check its spelling.")
        case HTTPException():
            return error
        case RequestValidationError():
            return HTTPException(400, _wrong_parameter(error))
        case ConfigError():
            return HTTPException(400, str(error))
    log.error("%s", error)
    if getattr(request.state, "is_viewer", False):  # it may name the database's host
        return HTTPException(503, str(error))
    return HTTPException(503, "The server cannot do that now. Try again, or check its log.")


def _wrong_parameter(error: RequestValidationError) -> str:
    problem = error.errors()[0]
    causes = {"missing": "is missing", "extra_forbidden": "is unknown"}
    cause = causes.get(problem["type"], f"is not valid ({problem['msg']})")
    return f"The parameter {problem['loc'][-1]} {cause}. See /docs."
