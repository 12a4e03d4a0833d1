"""`--flakewarden-as-given`: runs just the tests that are named, in that order, once each, in one process."""

from __future__ import annotations

import random
import sys
from collections.abc import Generator, Sequence

import pytest
from _pytest import runner

from pytest_flakewarden.coverage_floor import waive_coverage_floor
from pytest_flakewarden.repro.command_lines import node_id_of
from pytest_flakewarden.repro.trials import files_of

# What a project's `addopts` may hold that would spread the tests out, or stop before the last.
_OVERRIDES = {"dist": "no", "numprocesses": 0, "maxfail": 0, "stepwise": False, "lf": False}


class AsGiven:
    def __init__(self, config: pytest.Config, node_ids: Sequence[str]) -> None:
        """A file among `node_ids` is only collected. With no test among them, all that is collected runs."""
        vars(config.option).update(_OVERRIDES)
        waive_coverage_floor(config)
        self._tests = [node_id for node_id in node_ids if "::" in node_id]
        if self._tests:
            config.args = [str(config.rootpath / file) for file in files_of(node_ids)]

    @classmethod
    def on_command_line(cls, config: pytest.Config) -> AsGiven:
        return cls(config, [node_id_of(argument, config) for argument in config.args])

    # Outermost, to undo what other plugins shuffle or deselect.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        collected = {item.nodeid: item for item in items}
        yield
        if missing := [test for test in self._tests if test not in collected]:
            raise pytest.UsageError(f"--flakewarden-as-given: pytest did not collect {missing[0]}.")
        if self._tests:
            items[:] = [collected[test] for test in self._tests]

    # Ahead of the retry plugins.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        return runner.pytest_runtest_protocol(item, nextitem)


def reseed_after_fork(config: pytest.Config, seed: int | None) -> None:
    """Make a fork draw the numbers that a new process would draw under that seed."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    random.seed(seed)
    if seed is not None and hasattr(config.option, "randomly_seed"):
        config.option.randomly_seed = seed
