"""Bazel's one entry for a whole target."""

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect

TARGET_FAILED = "exited with error code"


class BazelDialect(Dialect):
    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return message.startswith(TARGET_FAILED)
