"""Runs a test once more, as if for the first time."""

from __future__ import annotations

import copy
import inspect

import pytest

_IS_COPY = pytest.StashKey[bool]()


def is_copy(item: pytest.Item) -> bool:
    return _IS_COPY in item.stash


def run_copy(item: pytest.Item, *, number: int, nextitem: pytest.Item | None) -> None:
    """`item` has not run. `number` counts its copies, from 1."""
    options = item.config.option
    with pytest.MonkeyPatch.context() as patch:
        # pytest-randomly starts a test from the same seed each time, which would make all copies one sample.
        if isinstance(seed := getattr(options, "randomly_seed", None), int):
            patch.setattr(options, "randomly_seed", seed + number)
        item.config.hook.pytest_runtest_protocol(item=fresh_copy(item), nextitem=nextitem)


def fresh_copy(item: pytest.Item) -> pytest.Item:
    """A copy of a test that has not run. Collecting it anew would lose what plugins have done to it."""
    fresh = copy.copy(item)
    fresh.stash = pytest.Stash()
    fresh.stash._storage.update(item.stash._storage)
    fresh.stash[_IS_COPY] = True
    fresh.own_markers = list(item.own_markers)
    fresh.user_properties = list(item.user_properties)
    fresh._report_sections = []
    if isinstance(fresh, pytest.Function):
        # Hypothesis fails a method that it sees with a second `self`.
        if inspect.ismethod(fresh.obj) and not hasattr(fresh.obj, "hypothesis"):
            # Without these pytest makes a new `self`.
            vars(fresh).pop("_instance", None)
            fresh._obj = None
    elif dtest := getattr(item, "dtest", None):
        # A doctest empties its globals when it ends.
        vars(fresh)["dtest"] = own = copy.copy(dtest)
        own.globs = dict(dtest.globs)
    if hasattr(fresh, "_initrequest"):
        fresh._initrequest()
    return fresh
