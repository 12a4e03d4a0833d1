"""Tells a test's own errors from those of a fixture that outlives it.

pytest charges such an error to whichever test happens to be first or last in the fixture's scope, and says
nothing of where it came from. The traceback does, through the objects whose methods it passes.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable

import pytest
from _pytest.fixtures import FixtureDef
from _pytest.runner import SetupState


class _OwnFinalizer:
    def __init__(self, finalize: Callable[[], object]) -> None:
        self._finalize = finalize

    def __call__(self) -> None:
        __tracebackhide__ = True
        self._finalize()


def sign_own_finalizers(item: pytest.Item) -> None:
    """Before its teardown. A bare `request.addfinalizer` callback would show no owner in a traceback."""
    finalizers, _ = item.session._setupstate.stack.get(item, ([], None))
    finalizers[:] = [call if type(call) is _OwnFinalizer else _OwnFinalizer(call) for call in finalizers]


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
    has_wider_scope_ended = item.parent not in item.session._setupstate.stack
    return has_wider_scope_ended and SetupState in kinds and _OwnFinalizer not in kinds
