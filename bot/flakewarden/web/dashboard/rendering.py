"""Turns templates into responses in which users' text is only ever text."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from flakewarden.insights.grid import Sign
from flakewarden.insights.period import whole_period
from flakewarden.issues import links, untrusted
from flakewarden.model import platforms, wording
from flakewarden.web.dashboard.paging import Page
from flakewarden_shared.failures import headline

ASSETS = {"dashboard.css": "text/css", "icon.svg": "image/svg+xml"}

_PACKAGE = "flakewarden.web.dashboard"
_CONTENT = {name: (files(_PACKAGE) / "static" / name).read_bytes() for name in ASSETS}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _printable(value: object) -> object:
    """Every value passes through here before it is escaped: no control character or token is shown."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(untrusted.line, value.replace("\r\n", "\n").expandtabs(4).split("\n")))
    return value


def _shortened(name: str, limit: int) -> str:
    """Cut in the middle, as names that are alike differ at the end."""
    name, half = str(_printable(name)), limit // 2
    return name if len(name) <= limit else f"{name[: half - 1]}…{name[-half:]}"


_templates = Environment(
    loader=PackageLoader(_PACKAGE),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "counted": wording.counted,
    # A cut must not leave half a token, which would no longer look like one.
    "cut": lambda text, limit: untrusted.cut(str(_printable(text)), limit),
    "headline": headline,
    "number": "{:,.0f}".format,
    "platform_name": platforms.platform_name,
    "shortened": _shortened,
    "span": wording.span,
    "where": platforms.where,
}
_templates.tests["web_address"] = re.compile("https?://").match
_templates.globals |= {
    "Sign": Sign,
    "links": links,
    "timedelta": timedelta,
    "whole_period": whole_period,
    "version": hashlib.sha256(b"".join(_CONTENT.values())).hexdigest()[:8],
}


def render(request: Request, template: str, values: Mapping[str, Any], status: int = 200) -> Response:
    def here(**changes: object) -> str:
        """This page, with some of its query changed."""
        query = {**request.query_params, **changes}
        return f"?{urlencode({key: value for key, value in query.items() if value is not None})}"

    common = {
        "root": _root(request),
        "here": here,
        "is_viewer": getattr(request.state, "is_viewer", False),
        "signed_in": getattr(request.state, "signed_in", False),
    }
    return HTMLResponse(_templates.get_template(template).render(common | dict(values)), status, _HEADERS)


def single_page(template: str, values: Mapping[str, Any], lists: Mapping[str, Sequence[object]]) -> str:
    """For a file: it holds its own styles, and its lists whole."""
    pages = {key: Page(key, items, 1, 1, len(items)) for key, items in lists.items()}
    stylesheet = Markup(_CONTENT["dashboard.css"].decode())
    return _templates.get_template(template).render(values, stylesheet=stylesheet, **pages)


def refusal(request: Request, status: int, heading: str, text: str, **about: str) -> Response:
    return render(request, "refusal.html", {"heading": heading, "text": text, **about}, status)


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(f"{_root(request)}/{path}", 303, _HEADERS)


def asset(request: Request) -> Response:
    name = request.scope["path"].rpartition("/")[2]
    return Response(_CONTENT[name], headers={"Cache-Control": "max-age=31536000"}, media_type=ASSETS[name])


def _root(request: Request) -> str:
    """Links are relative, so that they work wherever a proxy puts the dashboard."""
    return "/".join([".."] * (request.scope["path"].count("/") - 1)) or "."
