"""Ginkgo's entries for the nodes around a suite."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect

_PSEUDO_NAME = re.compile(
    r"\[?(Synchronized|Report)?(Before|After)Suite\b.*|\[DeferCleanup \(Suite\)\].*", re.DOTALL
)


class GinkgoDialect(Dialect):
    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return _PSEUDO_NAME.fullmatch(test.name) is not None
