"""Tells a test's own errors from those of a fixture that outlives it.

pytest charges such an error to whichever test happens to be first or last in the fixture's scope, and says
nothing of where it came from. The traceback does, through the objects whose methods it passes.
"""

from __future__ import annotations

import traceback

import pytest
from _pytest.fixtures import FixtureDef
from _pytest.runner import SetupState


def raised_by_shared_fixture(item: pytest.Item, error: BaseException) -> bool:
    return any(_is_shared(item, callers) for callers in _callers_of_each(error))


def _callers_of_each(error: BaseException) -> list[list[object]]:
    callers = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    # Several errors in one teardown arrive as a group, whose class depends on the Python version.
    if any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
        members = error.exceptions  # type: ignore[attr-defined]
        return [callers + inner for member in members for inner in _callers_of_each(member)]
    return [callers]


def _is_shared(item: pytest.Item, callers: list[object]) -> bool:
    # Not isinstance(): it would wake the lazy proxies of the code under test.
    if scopes := {caller.scope for caller in callers if type(caller) is FixtureDef}:
        return scopes != {"function"}
    kinds = set(map(type, callers))
    if any(issubclass(kind, pytest.Collector) for kind in kinds):  # such as a package's setup_module
        return True
    # A bare finalizer shows no owner. It is surely the test's only if no wider scope has just ended.
    return SetupState in kinds and item.parent not in item.session._setupstate.stack
