"""What a list of disabled tests does to a test's result."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from flakewarden.model.guards import is_caught
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result, add_up
from flakewarden_shared.guard import Guard

PASS, SKIP = Result(passes=1), Result(skips=1)


class Disable(NamedTuple):
    state: State
    platforms: tuple[str, ...]
    guard: Guard | None = None

    def applied_to(self, first: Result, retries: Iterable[Result]) -> Result:
        """As the plugin does it. `retries` is what each further try would give."""
        if self.state is State.SKIPPED:
            return SKIP
        if not first.failures:
            return first
        if self.guard is None or first.passes:
            return replace(first, muted=True)
        tries = [first]
        for retry in islice(retries, max(0, 1 + self.guard.retries - first.failures)):
            tries.append(retry)
            if retry.passes:
                break
        result = add_up(tries, one_test=True)
        return replace(result, muted=not is_caught(result, self.guard))


Disabled = Mapping[TestId, Disable]
