"""What a browser sees: the pages that `html_url`s lead to, and the form that registers an App."""

from ..api.routing import match
from ..messages import Refusal, Request, Response
from ..state.hub import Hub
from . import manifest, pages

_ROUTES = [*manifest.routes, *pages.routes]


def answer(request: Request, hub: Hub) -> Response | None:
    """The page at the request's path, or None if it is a path for the API."""
    if not (matched := match(_ROUTES, request)):
        return None
    route, arguments = matched
    with hub.lock:
        try:
            if "repo" not in arguments:
                return route.view(request, hub, **arguments)
            repo = hub.find_repository(arguments.pop("repo"))
            return route.view(repo, **arguments) if repo else None
        except Refusal as refusal:
            return refusal.response
