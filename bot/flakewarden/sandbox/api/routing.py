"""Tables of routes, and the matching of a request against them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from ..messages import Request, Response

View = Callable[..., Response]
Credential = Literal["token", "jwt", "none"]

_NUMBERS = ("id", "number")
_PATTERNS = {"repo": "[^/]+/[^/]+", "path": ".+", "ref": ".+"} | dict.fromkeys(_NUMBERS, "[0-9]+")


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern[str]
    view: View
    credential: Credential
    permission: str | None


class Routes(list[Route]):
    """The routes of one area, for which an App's token needs `permission`."""

    def __init__(self, permission: str | None = None, *, credential: Credential = "token") -> None:
        super().__init__()
        self._permission = permission
        self._credential = credential

    def on(
        self, method: str, template: str, *, credential: Credential | None = None
    ) -> Callable[[View], View]:
        """Register a view, which gets each `{name}` of the template as an argument.

        The rest of the template is a regular expression.
        """
        pattern = re.sub(
            r"{(\w+)}", lambda hole: f"(?P<{hole[1]}>{_PATTERNS.get(hole[1], '[^/]+')})", template
        )

        def register(view: View) -> View:
            self.append(
                Route(method, re.compile(pattern), view, credential or self._credential, self._permission)
            )
            return view

        return register


def match(routes: Iterable[Route], request: Request) -> tuple[Route, dict[str, Any]] | None:
    for route in routes:
        if route.method == request.method and (matched := route.pattern.fullmatch(request.path)):
            return route, {
                name: int(value) if name in _NUMBERS else unquote(value)
                for name, value in matched.groupdict().items()
            }
    return None
