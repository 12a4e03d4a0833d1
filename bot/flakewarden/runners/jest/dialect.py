"""jest-junit's entries for a file that failed outside its tests."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.alarms import LOW_COVERAGE, STOPPED_EARLY, Alarm, Shortfall
from flakewarden.runners.dialect import Dialect

_FAILED_TO_RUN = "Test suite failed to run"
_PSEUDO_NAME = re.compile(rf"(.* )?({_FAILED_TO_RUN}|Test execution failure:.*)", re.DOTALL)


class JestDialect(Dialect):
    titles = ("jest tests",)
    tools = ("jest",)
    alarms = (
        Shortfall(r"Test Suites: (?P<counts>(?:\d+ \w+, )+)\d+ of (?P<total>\d{1,9}) total", STOPPED_EARLY),
        Alarm(rf"● {_FAILED_TO_RUN}", "a test file failed to run"),
        Alarm(r"Jest: (?:.{0,300} threshold|Coverage data for )", LOW_COVERAGE),
    )

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return bool(
            test.suite == _FAILED_TO_RUN
            or _PSEUDO_NAME.fullmatch(test.name)
            or javascript.names_its_file(test)
        )
