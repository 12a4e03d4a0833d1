"""nextest's entries for setup scripts. cargo test writes no report."""

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect


class CargoDialect(Dialect):
    titles = ("nextest-run",)

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.suite.startswith("@setup-script:")
