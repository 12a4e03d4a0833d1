"""Who may read the dashboard."""

import hashlib
import hmac
from datetime import timedelta
from functools import cached_property
from urllib.parse import urlsplit

import jwt
from fastapi import Request, Response

from flakewarden.context import Clock
from flakewarden.web.dashboard.guesses import Guesses

COOKIE = "flakewarden_session"
SESSION = timedelta(days=14)


class SignIn:
    """A session is a signed date. So it outlives a restart, and a new token ends them all."""

    def __init__(self, token: str, clock: Clock, public_url: str | None) -> None:
        self._digest, self._clock, self._public = _digest(token), clock, urlsplit(public_url or "")
        self.guesses = Guesses(clock)

    @cached_property
    def _key(self) -> bytes:
        """Slow to derive, so that a stolen cookie is no quick way to test guesses at the token."""
        return hashlib.scrypt(self._digest, salt=COOKIE.encode(), n=2**14, r=8, p=1)

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(_digest(text), self._digest)

    def admits(self, request: Request) -> bool:
        scheme, _, text = request.headers.get("authorization", "").partition(" ")
        return (scheme.lower() == "bearer" and self.is_token(text)) or self._has_session(request)

    def start_session(self, request: Request, response: Response) -> None:
        # A proxy that ends TLS may not say so.
        public = self._public.scheme == "https" and self._public.hostname == host_of(request)
        response.set_cookie(
            COOKIE,
            jwt.encode({"until": (self._clock() + SESSION).timestamp()}, self._key, "HS256"),
            max_age=int(SESSION.total_seconds()),
            secure=public or request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",  # "strict" would sign out whoever follows a link from an issue
        )

    def _has_session(self, request: Request) -> bool:
        try:
            session = jwt.decode(request.cookies.get(COOKIE, ""), self._key, ["HS256"])
        except jwt.InvalidTokenError:
            return False
        return bool(self._clock().timestamp() < session["until"])


def host_of(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()
