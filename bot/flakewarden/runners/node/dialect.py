"""The reports of `node --test` are unsigned, and name a file that failed as they name a test."""

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.dialect import Dialect


class NodeDialect(Dialect):
    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return javascript.may_name_a_file(test.name)
