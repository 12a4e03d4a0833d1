"""How much text is stored for one job's failures. When thousands fail at once, they tell one story."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from flakewarden.model.results import Outcome, Result
from flakewarden_shared.failures import headline

WHOLE_CHARS = 250_000
HEADLINE_CHARS = 250_000

_Test = TypeVar("_Test")


def within_text_limit(results: Mapping[_Test, Result]) -> dict[_Test, Result]:
    """Whole texts, then headlines, then none. Counts and shapes always stay."""
    kept, spent = dict(results), 0
    for test in sorted(results, key=lambda test: _need_of_text(results[test]), reverse=True):
        result = results[test]
        if spent >= WHOLE_CHARS + HEADLINE_CHARS:
            result = replace(result, message="", file="", node_id="", cause="")
        elif spent >= WHOLE_CHARS:
            result = replace(result, message=headline(result.message))
        kept[test] = result
        spent += len(result.message) + len(result.file) + len(result.node_id) + len(result.cause)
    return kept


def _need_of_text(result: Result) -> tuple[bool, bool]:
    """An issue will quote a flake."""
    return result.outcome is Outcome.FLAKY, result.crashed
