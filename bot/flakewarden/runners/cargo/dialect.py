"""nextest's entries for setup scripts. cargo test writes no report."""

from collections.abc import Mapping

from flakewarden.model.identity import TestId
from flakewarden.runners.alarms import STOPPED_EARLY, Alarm
from flakewarden.runners.dialect import Dialect


class CargoDialect(Dialect):
    titles = ("nextest-run",)
    isolates_tests = True
    may_fail_on_flakes = True
    alarms = (Alarm(r"warning: \d+/\d+ tests? (?:was|were) not run", STOPPED_EARLY),)

    def never_ended(self, entry: Mapping[str, str], failure: Mapping[str, str]) -> bool:
        return failure.get("type", "").startswith(("test abort", "test timeout"))

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.suite.startswith("@setup-script:")
