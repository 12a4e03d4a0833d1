"""Applies flakewarden's disabled list to a pytest run, and records what the JUnit report would hide."""

import pytest

from pytest_flakewarden import options

# Where an xdist worker finds the plan that its controller made.
WORKER_INPUT_KEY = "flakewarden"


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


def pytest_configure(config: pytest.Config) -> None:
    # Every pytest run on the machine comes through here, so the rest is imported only when it is wanted.
    if hasattr(config, "workerinput"):
        if plan := config.workerinput.get(WORKER_INPUT_KEY):
            from pytest_flakewarden.plan import Plan
            from pytest_flakewarden.selection import Selection

            config.pluginmanager.register(Selection(Plan.from_json(plan)))
    elif chosen := options.read(config):
        from pytest_flakewarden.controller import Controller

        config.pluginmanager.register(Controller(config, chosen))
