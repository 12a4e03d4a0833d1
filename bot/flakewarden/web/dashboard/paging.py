"""Long lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from fastapi import Request

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    key: str  # the query parameter that holds its number, and the id of its section
    items: Sequence[T]
    number: int
    first: int  # counted from 1
    total: int

    @property
    def last(self) -> int:
        return self.first + len(self.items) - 1


def page_of(request: Request, key: str, items: Sequence[T], size: int) -> Page[T]:
    """Lists shrink while links to them last, so any number gives the nearest page that exists."""
    try:
        asked = int(request.query_params.get(key, "1"))
    except ValueError:
        asked = 1
    number = max(1, min(asked, -(-len(items) // size)))
    start = (number - 1) * size
    return Page(key, items[start : start + size], number, start + 1, len(items))
