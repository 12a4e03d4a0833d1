"""Requests and responses, apart from the sockets that carry them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str
    path: str
    """As sent, still percent-encoded, but without the API's prefix."""
    query: Mapping[str, str]
    headers: Mapping[str, str] = field(repr=False)
    """By lower-case name."""
    body: bytes = field(repr=False)
    received_at: datetime = field(repr=False)
    distort: Callable[[Sequence[Any]], Sequence[Any]] = field(default=list, repr=False)
    """What a listing's records go through before they are paged. Only faults set it."""


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    cut_at: int | None = None
    """Where in the body the connection breaks, if it does."""


Handler = Callable[[Request], Response]


class Hangup(Exception):
    """Send no response: close the connection at once or, with `wait`, when the client has given up."""

    def __init__(self, *, wait: bool) -> None:
        self.wait = wait


class Refusal(Exception):
    """An error as GitHub words it. Raise it anywhere below the gateway to answer with it."""

    def __init__(
        self, status: int, message: str, *, headers: Mapping[str, str] | None = None, **details: object
    ) -> None:
        super().__init__(message)
        payload = {
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(status),
            **details,
        }
        self.response = json_response(payload, status)
        self.response.headers.update(headers or {})


def json_response(payload: object, status: int = 200) -> Response:
    body = json.dumps(payload, separators=(",", ":")).encode()
    return Response(status, body, {"Content-Type": "application/json; charset=utf-8"})
