"""Which failures of a muted test are forgiven. A test with no guard is forgiven everything."""

from __future__ import annotations

from typing import NamedTuple


class Guard(NamedTuple):
    """A failure is tried up to `retries` more times, and one pass forgives it.

    Shapes are hashes. An empty one stands for a failure whose report has no text.
    """

    retries: int
    shapes: frozenset[str] = frozenset()  # every way in which the test has flaked
    uncured: frozenset[str] = frozenset()  # those of them that retries cannot be trusted to cure

    def forgives(self, shape: str | None, *, retried: bool) -> bool:
        """Whether to forgive a failure that no pass followed.

        `retried` says that all the retries were made, or as many as time allowed. Not every runner can retry.
        Of several tries, each one's failure must be forgiven.
        """
        forgiven = self.uncured if retried and self.retries else self.shapes
        return shape in forgiven

    def objection(self, shape: str | None) -> str:
        """Why a failure that is not forgiven fails its job. It follows the test's name."""
        if shape in self.shapes:
            return "failed every try, though a retry has cured this failure before"
        return "failed in a way that it has never flaked"
