"""Tells a test's own errors from those of a fixture that outlives it.

pytest charges such an error to whichever test happens to be first or last in the fixture's scope, and says
nothing of where it came from. The traceback does, through the objects whose methods it passes.
"""

from __future__ import annotations

import traceback

import pytest
from _pytest.fixtures import FixtureDef
from _pytest.runner import SetupState


def raised_by_shared_fixture(error: BaseException) -> bool:
    return _is_shared(error, callers=[])


def _is_shared(error: BaseException, callers: list[object]) -> bool:
    callers = callers + [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    # Several errors in one teardown arrive as a group, whose class depends on the Python version.
    if any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
        return any(_is_shared(member, callers) for member in error.exceptions)  # type: ignore[attr-defined]
    # Not isinstance(): it would wake the lazy proxies of the code under test.
    scopes = {caller.scope for caller in callers if type(caller) is FixtureDef}
    if scopes:
        return scopes != {"function"}
    # A package's setup_module and a finalizer added to a collector run with no fixture around them.
    kinds = set(map(type, callers))
    return SetupState in kinds and not any(issubclass(kind, pytest.Item) for kind in kinds)
