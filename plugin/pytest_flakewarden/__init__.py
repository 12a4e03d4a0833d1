"""Applies flakewarden's disabled list to a pytest run, and records what the JUnit report would hide."""

from __future__ import annotations

import os
import random

import pytest

from pytest_flakewarden import options

# Where an xdist worker finds the plan that its controller made.
WORKER_INPUT_KEY = "flakewarden"
# The variables as they were before any test or conftest.py could change them.
FIRST_ENVIRON = pytest.StashKey[dict[str, str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    early_config.stash[FIRST_ENVIRON] = dict(os.environ)
    if (seed := early_config.known_args_namespace.flakewarden_seed) is not None:
        random.seed(seed)


def pytest_cmdline_main(config: pytest.Config) -> int | None:
    asked = config.option
    wanted = [asked.flakewarden_repro, asked.flakewarden_replay, asked.flakewarden_repro_json]
    if asked.flakewarden_as_given or wanted == [None, None, None]:
        return None
    from pytest_flakewarden.repro.interactive import reproduce

    reproduce(config)
    return pytest.ExitCode.OK


def pytest_configure(config: pytest.Config) -> None:
    # Every pytest run on the machine comes through here, so the rest is imported only when it is wanted.
    if config.option.flakewarden_as_given:  # the disabled list is left out, as the test is likely on it
        from pytest_flakewarden.repro.probe import install

        install(config)
        options.hide_variables(config)
    elif hasattr(config, "workerinput"):
        if plan := config.workerinput.get(WORKER_INPUT_KEY):
            from pytest_flakewarden.plan import Plan
            from pytest_flakewarden.selection import Selection

            config.pluginmanager.register(Selection(Plan.from_json(plan)))
    elif chosen := options.read(config):
        from pytest_flakewarden.controller import Controller

        config.pluginmanager.register(Controller(config, chosen))
        options.hide_variables(config)
