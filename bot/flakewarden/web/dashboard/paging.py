"""Long lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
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
    pages: int = 1

    @property
    def last(self) -> int:
        return self.first + len(self.items) - 1

    @property
    def numbers(self) -> list[int]:
        """To link to: both ends, the neighbours, and strides that reach any other in a few steps."""
        near = (self.number + step for step in (-100, -10, -2, -1, 0, 1, 2, 10, 100))
        return sorted({1, self.pages, *(number for number in near if 0 < number < self.pages)})


def page_of(request: Request, key: str, items: Sequence[T], size: int) -> Page[T]:
    """Lists shrink while links to them last, so any number gives the nearest page that exists."""
    try:
        asked = int(request.query_params.get(key, "1"))
    except ValueError:
        asked = 1
    pages = max(1, ceil(len(items) / size))
    number = max(1, min(asked, pages))
    start = (number - 1) * size
    return Page(key, items[start : start + size], number, start + 1, len(items), pages)
