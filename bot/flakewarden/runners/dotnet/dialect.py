"""The entries of xUnit.net and MSTest for set-up and clean-up."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.dialect import Dialect

_PSEUDO_NAME = re.compile(
    r"\[Test [A-Za-z ]+ Cleanup Failure\b.*|\[?(Assembly|Class)(Initialize|Cleanup)\]?( .*)?", re.DOTALL
)


class DotnetDialect(Dialect):
    alarms = (
        Alarm(r": error (?:CS|FS|BC)\d+: ", "a project did not compile"),
        Alarm(r"The active test run was aborted", "the test host died"),
    )

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return _PSEUDO_NAME.fullmatch(test.name) is not None
