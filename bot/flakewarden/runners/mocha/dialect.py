"""Mocha's entries for hooks and uncaught errors."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect

_PSEUDO_NAME = re.compile(
    r"""
        (.*\ )?"(before|after)\ (each|all)"\ hook\b.*
      | (.*\ )?Uncaught\ error\ outside\ test\ suite
      | (.*\ )?An\ uncaught\ error\ was\ detected\ outside\ of\ a\ test   # Cypress
    """,
    re.VERBOSE | re.DOTALL,
)


class MochaDialect(Dialect):
    titles = ("Mocha Tests",)
    tools = ("mocha", "cypress")

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return _PSEUDO_NAME.fullmatch(test.name) is not None
