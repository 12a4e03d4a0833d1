"""Playwright's log. Only its closing lists say whether a failed attempt was a test's last."""

import re
from dataclasses import dataclass, field, replace

from flakewarden.model.logs import Counts
from flakewarden.model.results import Result
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader, names_every_pass
from flakewarden.runners.printed import PrintedFailure, joined
from flakewarden.runners.text import storable

_START = r"Running \d{1,9} tests? using \d+ workers?"
_IS_START = re.compile(_START)
_TEST = re.compile(r"(?:(\[[^›]{0,200}\]) › )?([^›]{1,500}?):\d++:\d++ › (.+)")
_LISTED = re.compile(r"  (✓|ok|-) ++(?:\d++ )?(.+)")
_LISTED_NOTES = re.compile(r"(?: \(retry #\d{1,4}\))?(?: \([\d.]{1,9}(?:ms|[smh])\))?$")
_NUMBERED = re.compile(r"  \d++\) (.+)")
_RETRY = re.compile(r"    Retry #\d++ [─=-]")
_WORDS = ("failed", "interrupted", "flaky", "skipped", "did not run", "passed")  # in the summary's order
_WORDS_WITH_LISTS = _WORDS[:3]
_COUNT = re.compile(rf"  (\d{{1,9}}) ({'|'.join(_WORDS)})(?: \([\d.]++[a-z]++\))? *+")
_MAX_STEPS = 20
_OUTSIDE_TESTS = re.compile(r"  \d++ errors? (?:was|were) not a part of any test")


@dataclass
class _Part:
    """A line of the summary, and the headings listed under it."""

    count: int
    headings: list[str] = field(default_factory=list)


class PlaywrightLog(LogReader):
    signs = (_START, r"  \d+ (?:failed|flaky)\n    .*:\d+ › ")

    def _reset(self) -> None:
        self._planned: int | None = None
        self._listed: dict[str, Result] = {}  # by heading
        self._blocks: dict[str, list[PrintedFailure]] = {}  # each failed attempt, by heading
        self._block: list[PrintedFailure] | None = None
        self._summary: dict[str, _Part] = {}
        self._summary_line = 0
        self._part: _Part | None = None

    def read(self, line: str) -> None:
        if line.startswith("    ") or not line:
            if self._block:
                self._read_text(self._block, line)
            elif self._part and (heading := _heading(line)):
                self._part.headings.append(heading)
                self._note_summary()
        elif line.startswith("  "):
            self._read_entry(line)
        elif line.startswith("Running ") and _IS_START.match(line):
            self.close()
            self.begin().deselected = ", shard " in line
            self._planned = int(line.split(" ")[1])

    def _read_entry(self, line: str) -> None:
        if count := _COUNT.fullmatch(line):
            self._read_count(int(count[1]), count[2])
        elif (numbered := _NUMBERED.match(line)) and (heading := _heading(numbered[1])):
            self._block = self._blocks[heading] = [PrintedFailure(_test(heading), lines=[f"  {heading}"])]
        elif (listed := _LISTED.match(line)) and (heading := _heading(_LISTED_NOTES.sub("", listed[2]))):
            self._listed[heading] = SKIP if listed[1] == "-" else PASS
        elif self.open_run and _OUTSIDE_TESTS.match(line):
            self.run.problem = "it had an error outside any test"

    def _read_text(self, attempts: list[PrintedFailure], line: str) -> None:
        last = attempts[-1]
        if not _RETRY.match(line):
            last.add(line)
        elif any(last.lines[1:]):
            attempts.append(PrintedFailure(last.test, lines=last.lines[:1]))

    def _read_count(self, count: int, word: str) -> None:
        """The last summary holds: tests may print one, and the github reporter repeats it."""
        if self._summary.keys() & _WORDS[_WORDS.index(word) :]:
            self._summary = {}
        self._block = None
        self._part = self._summary[word] = _Part(count)
        if self.open_run:
            self._note_summary()

    def _note_summary(self) -> None:
        if not self.open_run:
            self.begin()
        self._summary_line = self.line_number

    def _finish_run(self) -> None:
        run = self.run
        summary = {
            word: part
            for word, part in self._summary.items()
            if part.headings or word not in _WORDS_WITH_LISTS
        }
        failed, interrupted, flaky, skipped, unrun, passed = (summary.get(word, _Part(0)) for word in _WORDS)
        self._add_tests(failed.headings, flaky.headings)
        if not summary:
            return
        counts = Counts(passed.count + flaky.count, failed.count, skipped.count)
        run.names_every_pass = bool(self._listed) and names_every_pass(run, counts.passed)
        if interrupted.count or unrun.count or self._planned not in (None, counts.total):
            run.problem = "some of its tests did not run"
        elif flaky.count != len(flaky.headings):
            run.problem = f"it counts {flaky.count} flaky, but names {len(flaky.headings)}"
        self.end(counts, len(failed.headings), last_line=self._summary_line)

    def _add_tests(self, failed: list[str], flaky: list[str]) -> None:
        unsound = {*failed, *flaky}
        for heading, result in self._listed.items():
            if heading not in unsound:
                self._add(heading, result)
        blocks = {_without_steps(heading, unsound): block for heading, block in self._blocks.items()}
        for headings, passes in ((failed, 0), (flaky, 1)):
            for heading in headings:
                result = joined(blocks[heading]) if heading in blocks else Result(failures=1)
                self._add(heading, replace(result, passes=passes))

    def _add(self, heading: str, result: Result) -> None:
        test = _test(heading)
        self.run.add(test, result)
        if project := _TEST.findall(heading)[0][0]:
            self.run.scopes[test] = storable(project[1:-1])


def _heading(text: str) -> str:
    """`[project] › file:line:column › titles` without the rule that pads it, or "" if it is no such thing."""
    text = text.strip()
    rest, _, last_word = text.rpartition(" ")
    if not last_word.strip("─="):
        text = rest
    return text if " › " in text and _TEST.match(text) else ""


def _without_steps(heading: str, tests: set[str]) -> str:
    """A block's heading goes on to name the step that failed."""
    shortened = (heading.rsplit(" › ", steps)[0] for steps in range(_MAX_STEPS))
    return next((text for text in shortened if text in tests), "")


def _test(heading: str) -> Key:
    project, file, titles = _TEST.findall(heading)[0]
    words = titles.split(" ")
    while len(words) > 1 and words[-1].startswith("@") and words[-2] != "›":  # tags
        words.pop()
    return file.replace("\\", "/"), " ".join([project, *words] if project else words)
