"""Who may see the dashboard, the metrics and the API's reference."""

import hashlib
import hmac
from datetime import timedelta
from functools import cached_property
from urllib.parse import urlsplit

import jwt
from fastapi import HTTPException, Request, Response

from flakewarden.context import Clock, Warden
from flakewarden.settings import Settings
from flakewarden.web.guards import SentToken, switched_off, unauthorized
from flakewarden.web.server import is_loopback

COOKIE = "flakewarden_session"
SESSION = timedelta(days=14)

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")


class SignIn:
    """A session is a signed date. So it outlives a restart, and a new token ends them all."""

    def __init__(self, token: str, clock: Clock, public_url: str | None) -> None:
        self._digest, self._clock, self._public = _digest(token), clock, urlsplit(public_url or "")

    @cached_property
    def _key(self) -> bytes:
        """Slow to derive, so that a stolen cookie is no quick way to test guesses at the token."""
        return hashlib.scrypt(self._digest, salt=COOKIE.encode(), n=2**14, r=8, p=1)

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(_digest(text), self._digest)

    def start_session(self, request: Request, response: Response) -> None:
        # A proxy that ends TLS may not say so.
        is_public_https = self._public.scheme == "https" and self._public.hostname == _host_of(request)
        response.set_cookie(
            COOKIE,
            jwt.encode({"until": (self._clock() + SESSION).timestamp()}, self._key, "HS256"),
            max_age=int(SESSION.total_seconds()),
            secure=is_public_https or request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",  # "strict" would sign out whoever follows a link from an issue
        )

    def has_session(self, request: Request) -> bool:
        if COOKIE not in request.cookies:
            return False
        try:
            session = jwt.decode(request.cookies[COOKIE], self._key, ["HS256"])
        except jwt.InvalidTokenError:
            return False
        return bool(self._clock().timestamp() < session["until"])


class Viewers:
    """Those who have the API token. If none is set and the port `is_private`, those on this machine."""

    def __init__(self, warden: Warden, *, is_private: bool) -> None:
        token, public_url = warden.settings.api_token, warden.settings.public_url
        self.sign_in = SignIn(token.get_secret_value(), warden.clock, public_url) if token else None
        self.are_none = not (token or is_private)

    def guard(self, request: Request, sent: SentToken) -> None:
        if self.are_none:
            raise switched_off("FLAKEWARDEN_API_TOKEN")
        if not self.sign_in:
            _refuse_outsiders(request)
        elif not ((sent and self.sign_in.is_token(sent.credentials)) or self.sign_in.has_session(request)):
            raise unauthorized("FLAKEWARDEN_API_TOKEN")
        request.state.is_viewer = True
        request.state.signed_in = self.sign_in is not None


def expects_outsiders(settings: Settings) -> bool:
    """A proxy or a tunnel that brings GitHub or CI to loopback brings everyone else, and need not say so."""
    public_host = urlsplit(settings.public_url or "").hostname
    has_public_address = public_host is not None and not is_loopback(public_host)
    return has_public_address or bool(settings.webhook_secret or settings.upload_token)


def _refuse_outsiders(request: Request) -> None:
    # A bare `proxy_pass` in nginx adds no header, but speaks a version of HTTP that no browser does.
    is_proxied = request.scope["http_version"] == "1.0" or any(map(request.headers.get, _PROXY_HEADERS))
    # Any site can point a name of its own at 127.0.0.1, and then read what is served there.
    if is_proxied or not is_loopback(_host_of(request)):
        raise HTTPException(
            403,
            "This is for the server's own machine. Open it there as localhost or 127.0.0.1, "
            "or set FLAKEWARDEN_API_TOKEN to give it a login.",
        )


def _host_of(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()
