"""How many passes prove that a flake is fixed, and how much fewer of them show.

A test's rate is given as `fails_one_in`: 7 if it failed one try in seven, and 0 if that is not known.
"""

from __future__ import annotations

import math

MAX_SECONDS = 300  # after which a job begins no further repeat
ENOUGH_LUCK = 0.01  # the chance that is left to a test which flakes as much as before

_MOST_TRIES = 1000


def tries_to_prove(fails_one_in: int, *, at_least: int = 1) -> int:
    """A rate comes from a few flakes, and a fix may only have lowered it, hence `at_least`."""
    if fails_one_in < 2:
        return at_least
    enough = math.log(ENOUGH_LUCK) / math.log1p(-1 / min(fails_one_in, _MOST_TRIES))
    return max(at_least, min(math.ceil(enough), _MOST_TRIES))


def luck_needed(passes: int, fails_one_in: int) -> float:
    """The chance of so many passes in a row, if nothing was fixed."""
    return (1 - 1 / fails_one_in) ** passes
