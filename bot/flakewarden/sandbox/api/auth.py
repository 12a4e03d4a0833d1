"""Who is calling: the holder of a token, or an App with a JWT."""

import jwt
from jwt.types import Options

from ..messages import Refusal, Request
from ..state.apps import SandboxApp
from ..state.hub import Hub, Token

MAX_JWT_SECONDS = 600
# PyJWT would check the times by the real clock.
_TIMELESS: Options = {"require": ["exp", "iat"], "verify_exp": False, "verify_iat": False}


def token_of(request: Request, hub: Hub) -> Token:
    token = hub.tokens.get(_credential(request))
    if not token or (token.expires_at and token.expires_at <= hub.now()):
        raise bad_credentials()
    if installation := token.installation:
        if installation not in installation.app.installations:
            raise bad_credentials()
        if installation.suspended_at:
            raise suspended()
    return token


def app_of(request: Request, hub: Hub) -> SandboxApp:
    credential = _credential(request)
    try:
        issuer = str(jwt.decode(credential, options={"verify_signature": False}).get("iss"))
        app = next((app for app in hub.apps if issuer in (str(app.id), app.client_id)), None)
        if not app:
            raise Refusal(404, "Integration not found")
        claims = jwt.decode(credential, app.public_key, ["RS256"], options=_TIMELESS)
    except jwt.InvalidTokenError as error:
        raise Refusal(401, f"A JSON web token could not be decoded: {error}") from error
    now = hub.now().timestamp()
    if not claims["iat"] <= now < claims["exp"]:
        raise Refusal(401, "'Issued at' claim ('iat') must be in the past, and 'exp' in the future")
    if claims["exp"] > now + MAX_JWT_SECONDS:
        raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
    return app


def bad_credentials() -> Refusal:
    return Refusal(401, "Bad credentials")


def suspended() -> Refusal:
    return Refusal(403, "This installation has been suspended")


def _credential(request: Request) -> str:
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() not in ("bearer", "token"):
        raise Refusal(401, "Requires authentication")
    return credential
