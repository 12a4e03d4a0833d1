"""A statement takes only so many values."""

from collections.abc import Iterable, Iterator
from itertools import islice


def batches(values: Iterable[int], size: int = 5000) -> Iterator[list[int]]:
    """As Python 3.12's `itertools.batched`."""
    left = iter(values)
    while batch := list(islice(left, size)):
        yield batch
