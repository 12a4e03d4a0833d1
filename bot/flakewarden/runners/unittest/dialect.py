"""unittest's entries for fixtures, and for modules that it could not load."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect

_FIXTURE = re.compile(r"(setUp|tearDown)(Class|Module)( \(.*\))?", re.DOTALL)
_LOADER = re.compile(r"unittest\.loader\.\w+")


class UnittestDialect(Dialect):
    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return bool(_FIXTURE.fullmatch(test.name) or _LOADER.fullmatch(test.suite))
