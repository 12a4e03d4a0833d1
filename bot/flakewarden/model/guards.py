"""What an issue remembers of the ways in which a test flakes. The list's guard is made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from flakewarden.model.results import Result
from flakewarden.model.wording import counted
from flakewarden_shared.guard import Guard

MAX_SHAPES = 10  # so that the marker of the largest group fits in its issue


class Cure(IntEnum):
    """What retries do for one shape. A higher value outranks a lower one, and the values are stored."""

    UNSEEN = 0  # only a later job has passed
    WORKS = 1
    FAILS = 2  # it has outlasted all the retries, or the test flakes so often that it would


@dataclass(frozen=True)
class KnownFlakes:
    retries: int
    cures: Mapping[str, Cure] = field(default_factory=dict)  # by shape

    @property
    def guard(self) -> Guard:
        uncured = (shape for shape, cure in self.cures.items() if cure is not Cure.WORKS)
        return Guard(self.retries, shapes=frozenset(self.cures), uncured=frozenset(uncured))


def is_caught(result: Result, guard: Guard | None) -> bool:
    """Whether a muted test's guard fails the job for this result."""
    if guard is None or result.passes:
        return False
    return not all(guard.forgives(shape, retried=result.failures > 1) for shape in result.shapes)


def describe_guard(guard: Guard | None) -> str:
    if guard is None:
        return "It has no guard: every failure is forgiven, even a real bug's."
    if not guard.retries:
        return f"Guarded: a failure fails the job{_unless(guard.shapes)}."
    return (
        f"Guarded: a failure is retried up to {counted(guard.retries, 'time')}. "
        f"If every try fails, so does the job{_unless(guard.uncured)}."
    )


def _unless(forgiven: frozenset[str]) -> str:
    return (
        f", unless the test has flaked in that very way ({counted(len(forgiven), 'way')} so far)"
        if forgiven
        else ""
    )
