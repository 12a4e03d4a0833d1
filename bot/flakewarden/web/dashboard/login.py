"""Signing in and out."""

import asyncio
import re
from typing import Annotated
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Depends, Request, Response
from starlette.requests import ClientDisconnect

from flakewarden.web.bodies import SHORT_WAIT
from flakewarden.web.dashboard.guesses import PERIOD, Guesses
from flakewarden.web.dashboard.rendering import redirect, refusal, render
from flakewarden.web.viewers import COOKIE, SignIn

MAX_FORM_BYTES = 100_000  # it holds the address to return to, and so a test's name
_OWN_PAGE = re.compile(r"docs|repos/[\w.-]+/[\w.-]+(/test)?(\?[!-~]*)?", re.ASCII)


def prompt(request: Request) -> Response:
    """The login page, in the place of the page that was asked for."""
    query = request.scope["query_string"].decode("latin-1")
    return _form(request, quote(request.scope["path"][1:]) + (f"?{query}" if query else ""))


def routes(sign_in: SignIn, guesses: Guesses) -> APIRouter:
    router = APIRouter()

    @router.get("/login")
    def show(request: Request) -> Response:
        return redirect(request, "") if sign_in.has_session(request) else _form(request, "", status=200)

    @router.post("/login")
    def log_in(request: Request, form: Annotated[dict[str, str] | None, Depends(_fields)]) -> Response:
        if form is None:
            return refusal(request, 413, "That is too long for a token", "Go back and paste it again.")
        target, wrong = form.get("next", ""), not sign_in.is_token(form.get("token", ""))
        if not guesses.allows(request.client.host if request.client else "", wrong=wrong):
            response = refusal(request, 429, "Too many wrong tokens", "Wait a minute, and try again.")
            response.headers["Retry-After"] = str(PERIOD.seconds)
            return response
        if wrong:
            return _form(request, target, wrong=True)
        response = redirect(request, target if _OWN_PAGE.fullmatch(target) else "")
        sign_in.start_session(request, response)
        return response

    @router.post("/logout")
    def log_out(request: Request) -> Response:
        response = redirect(request, "login")
        if COOKIE in request.cookies:  # another site's form comes without it, and so signs no one out
            response.delete_cookie(COOKIE, httponly=True)
        return response

    return router


def _form(request: Request, target: str, *, wrong: bool = False, status: int = 401) -> Response:
    response = render(request, "login.html", {"target": target, "wrong": wrong}, status)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def _fields(request: Request) -> dict[str, str] | None:
    """None if the form is too long. FastAPI's own `Form` would take a stranger's upload of any size."""
    body = b""
    try:
        async with asyncio.timeout(SHORT_WAIT):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_FORM_BYTES:
                    return None
    except (ClientDisconnect, TimeoutError):
        return {}
    return dict(parse_qsl(body.decode(errors="replace")))
