"""Who may call a route, and how much they may send."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import SecretStr
from starlette.middleware.base import RequestResponseEndpoint

from flakewarden.web.dashboard.access import SignIn, host_of
from flakewarden.web.server import is_loopback

Guard = Callable[..., Awaitable[None]]

_Sent = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
_NOT_FOR_VIEWERS = ("/webhooks/", "/api/", "/healthz")


def bearer(token: SecretStr | None, variable: str) -> Guard:
    async def guard(sent: _Sent) -> None:
        if not token:
            raise switched_off(variable)
        if not sent or not hmac.compare_digest(sent.credentials.encode(), token.get_secret_value().encode()):
            raise _unauthorized(variable)

    return guard


def viewer(access: SignIn | None, *, loopback: bool) -> Guard:
    """As for the dashboard: the API token or its login, and with no token only this machine."""

    async def guard(request: Request, _: _Sent) -> None:
        if access and not access.admits(request):
            raise _unauthorized("FLAKEWARDEN_API_TOKEN")
        if not access and not (loopback and is_loopback(host_of(request))):
            raise switched_off("FLAKEWARDEN_API_TOKEN")

    return guard


async def refuse_proxied_viewers(request: Request, proceed: RequestResponseEndpoint) -> Response:
    """For a server with no API token: a tunnel that brings GitHub to loopback brings everyone else too."""
    proxied = any(name in request.headers for name in _PROXY_HEADERS)
    if proxied and not request.scope["path"].startswith(_NOT_FOR_VIEWERS):
        return await http_exception_handler(request, switched_off("FLAKEWARDEN_API_TOKEN"))
    return await proceed(request)


def switched_off(variable: str) -> HTTPException:
    return HTTPException(404, f"This route is off. Set {variable} on the server to turn it on.")


def _unauthorized(variable: str) -> HTTPException:
    message = (
        f'The token is missing or wrong. Send the server\'s {variable} as "Authorization: Bearer TOKEN".'
    )
    return HTTPException(401, message, headers={"WWW-Authenticate": "Bearer"})
