"""One page of a listing, with the `Link` header that leads to the others."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar
from urllib.parse import urlencode

from ..messages import Response, json_response
from .call import Call

T = TypeVar("T")

DEFAULT_PAGE_SIZE = 30
MAX_PAGE_SIZE = 100


def page(
    call: Call,
    records: Sequence[T],
    shape: Callable[[T], object],
    *,
    key: str | None = None,
    total: int | None = None,
) -> Response:
    """A bare array or, with `key`, an object that holds it beside `total_count`."""
    records = call.request.distort(records)
    size = min(_positive(call, "per_page") or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
    number, last = _positive(call, "page") or 1, math.ceil(len(records) / size)
    items = [shape(record) for record in records[(number - 1) * size : number * size]]
    response = json_response({"total_count": total or len(records), key: items} if key else items)

    pages: dict[str, int] = {}
    if number < last:
        pages |= {"next": number + 1, "last": last}
    if number > 1:
        pages |= {"prev": number - 1, "first": 1}
    if pages:
        url, query = call.hub.url + call.request.path, call.request.query
        response.headers["Link"] = ", ".join(
            f'<{url}?{urlencode({**query, "page": target})}>; rel="{relation}"'
            for relation, target in pages.items()
        )
    return response


def _positive(call: Call, name: str) -> int | None:
    value = call.request.query.get(name, "")
    return int(value) if value.isdecimal() else None
