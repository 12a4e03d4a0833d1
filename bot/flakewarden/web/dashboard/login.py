"""Signing in and out."""

import re
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, HTTPException, Request, Response

from flakewarden.web.bodies import SHORT_WAIT, Bodies
from flakewarden.web.dashboard.guesses import PERIOD, Guesses
from flakewarden.web.dashboard.rendering import redirect, render
from flakewarden.web.viewers import COOKIE, SignIn

MAX_FORM_BYTES = 100_000  # it holds the address to return to, and so a test's name
_OWN_PAGE = re.compile(r"docs|repos/[\w.-]+/[\w.-]+(/test)?(\?[!-~]*)?", re.ASCII)


def prompt(request: Request) -> Response:
    """The login page, in the place of the page that was asked for."""
    query = request.scope["query_string"].decode("latin-1")
    return _form(request, quote(request.scope["path"][1:]) + (f"?{query}" if query else ""))


def routes(sign_in: SignIn, guesses: Guesses) -> APIRouter:
    router = APIRouter()
    bodies = Bodies(
        MAX_FORM_BYTES,
        MAX_FORM_BYTES,
        SHORT_WAIT,
        "That is too long for a token. Go back and paste it again.",
    )

    @router.get("/login")
    def show(request: Request) -> Response:
        return redirect(request, "") if sign_in.has_session(request) else _form(request, "", status=200)

    @router.post("/login")
    async def log_in(request: Request) -> Response:
        body = bytearray()  # FastAPI's own `Form` would take a stranger's upload of any size
        async with bodies.receiving(request, body.extend):
            form = dict(parse_qsl(body.decode(errors="replace")))
        target, wrong = form.get("next", ""), not sign_in.is_token(form.get("token", ""))
        if not guesses.allows(request.client.host if request.client else "", wrong=wrong):
            retry = {"Retry-After": str(PERIOD.seconds)}
            raise HTTPException(429, "There were too many wrong tokens. Wait a minute, and try again.", retry)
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
