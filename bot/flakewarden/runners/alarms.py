"""What a runner prints when its run failed for more than the tests in its report."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Alarm:
    pattern: str
    meaning: str  # as a clause

    def sounds_in(self, lines: str) -> bool:
        return re.search(self.pattern, lines, re.MULTILINE) is not None


class Shortfall(Alarm):
    """A summary whose `counts` add up to less than its `total`. The pattern has both groups."""

    def sounds_in(self, lines: str) -> bool:
        return any(
            sum(map(int, re.findall(r"\d{1,9}", summary["counts"]))) < int(summary["total"])
            for summary in re.finditer(self.pattern, lines, re.MULTILINE)
        )


STOPPED_EARLY = "the run stopped at a failure. Turn off fail-fast, so that the other tests run"
LOW_COVERAGE = "coverage is below its threshold"
