"""Keeps a route for those who send its token."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import SecretStr

SentToken = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def bearer(token: SecretStr | None, variable: str) -> Callable[[SentToken], Awaitable[None]]:
    async def guard(sent: SentToken) -> None:
        if not token:
            raise switched_off(variable)
        if not sent or not hmac.compare_digest(sent.credentials.encode(), token.get_secret_value().encode()):
            raise unauthorized(variable)

    return guard


def switched_off(variable: str) -> HTTPException:
    return HTTPException(404, f"This route is off. Set {variable} on the server to turn it on.")


def unauthorized(variable: str) -> HTTPException:
    cure = f'Send the server\'s {variable} as "Authorization: Bearer TOKEN".'
    return HTTPException(401, f"The token is missing or wrong. {cure}", {"WWW-Authenticate": "Bearer"})
