"""How one runner's output is read from a job's log."""

import re

from flakewarden.model.logs import Counts, LoggedRun
from flakewarden.model.results import Outcome

_TALLY = re.compile(r"(?<!\d)(\d{1,9}) ([a-z]+)")


class LogReader:
    """Reads what one step printed, or what it printed behind one prefix. That may be several runs.

    Lines have no time, colour, markers, prefix or line end, and are cut at 4,000 characters. They include
    whatever else the step printed. Blank ones may be missing, since pnpm drops them.
    """

    # Patterns for the start of a line that only this runner prints. A reader is made at the first such line,
    # and is given the step's earlier lines too (the last 500,000 characters or more). Every line of every log
    # is tried, so begin each with a literal or a class. They have no groups that capture, and no `^`.
    signs: tuple[str, ...] = ()
    # Whether all from a run's first line to its summary is its own, so a run there is a test's output.
    encloses = True

    def __init__(self, runner: str) -> None:
        self._runner = runner
        self.runs: list[LoggedRun] = []
        self.spans: list[range] = []  # the lines of each run; empty until it ends
        self.line_number = 0  # of the line that is being read
        self.open_run: LoggedRun | None = None
        self._reset()

    def read(self, line: str) -> None:
        """Must be quick for a line that means nothing, and must not keep such lines without bound."""
        raise NotImplementedError

    def close(self) -> None:
        """The step is over, or another run begins."""
        if self.open_run:
            self._finish_run()
        self.open_run = None
        self._reset()

    def _finish_run(self) -> None:
        """Give the open run what has been read. It is incomplete unless this calls `end`."""

    def _reset(self) -> None:
        """Forget all that was read of one run."""

    @property
    def run(self) -> LoggedRun:
        """The open run, which begins now if there is none."""
        return self.open_run or self.begin()

    def begin(self, first_line: int | None = None) -> LoggedRun:
        first_line = self.line_number if first_line is None else first_line
        self.open_run = LoggedRun(self._runner)
        self.runs.append(self.open_run)
        self.spans.append(range(first_line, first_line))
        return self.open_run

    def end(self, counts: Counts, named_failures: int | None = None, *, last_line: int = 0) -> None:
        """Close the run at its summary. Give `named_failures` if it counts other things than failed tests."""
        run = self.run
        if named_failures is None:
            named_failures = sum(result.outcome is Outcome.FAILED for result in run.tests.values())
        if named_failures != counts.failed and not run.problem:
            run.problem = f"it counts {counts.failed} failed, but names {named_failures}"
        run.counts = counts
        self.spans[-1] = range(self.spans[-1].start, last_line or self.line_number)
        self.open_run = None

    def drop_last_run(self) -> None:
        """It turned out to be something that a test printed."""
        del self.runs[-1], self.spans[-1]


def tally(summary: str) -> dict[str, int]:
    """`1 failed, 2 passed` as a count for each word."""
    return {word: int(count) for count, word in _TALLY.findall(summary)}


def names_every_pass(run: LoggedRun, counted: int) -> bool:
    return 0 < counted == sum(result.passes for result in run.tests.values())
