"""The log of `node --test`, from its spec or TAP reporter."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from flakewarden.model.logs import Counts
from flakewarden.model.results import Doubt, Result
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.log import LogReader
from flakewarden.runners.node.entry import NodeEntry
from flakewarden.runners.node.spec import SpecTree, title_of
from flakewarden.runners.node.tap import TapStream

_SUITE = "test"  # its reports give every test this class
_COUNT = re.compile(r"[ℹ#] (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d{1,12})[\d.]*")
_PLAN = re.compile(r"1\.\.\d+")


class _Ended(NamedTuple):
    """A run at its summary. Its failures may yet be repeated."""

    entries: list[NodeEntry]
    counts: Counts
    last_line: int


class NodeLog(LogReader):
    signs = (r"[ℹ#] duration_ms \d", r"  +duration_ms: \d", r" *[✔✖] .*\.\d{3,6}ms\)$")

    def __init__(self, runner: str) -> None:
        super().__init__(runner)
        self._spec, self._tap = SpecTree(), TapStream()
        self._numbers: dict[str, int] = {}
        self._after_plan = False
        self._ended: _Ended | None = None
        self._repeated: SpecTree | None = None
        self._is_repeating = False
        self._due: Counter[str] = Counter()

    def read(self, line: str) -> None:
        if self._is_repeating and self._repeated and self._continues_list(line):
            self._repeated.read(line, self.line_number)
        elif line.startswith(("ℹ ", "# ")) and (count := _COUNT.fullmatch(line)):
            self._read_count(line[0], count[1], int(count[2]))
        elif line == "✖ failing tests:" and self._ended:
            self._repeated, self._is_repeating = SpecTree(), True
            self._due = Counter(entry.title for entry in self._ended.entries if entry.error)
        else:
            self._after_plan = line.startswith("1..") and bool(_PLAN.fullmatch(line))
            self._spec.read(line, self.line_number)
            self._tap.read(line, self.line_number)

    def _continues_list(self, line: str) -> bool:
        """The list has no end mark, so it ends where a line is not one of the failures that are due."""
        if line.startswith("✖ "):
            title = title_of(line[2:])
            self._is_repeating = self._due[title] > 0
            self._due[title] -= 1
        elif line and not line.startswith(("  ", "⚠ ", "test at ")):
            self._is_repeating = False
        return self._is_repeating

    def _read_count(self, mark: str, word: str, number: int) -> None:
        if mark == "#" and not self._after_plan:  # a test printed it
            return
        self._numbers[word] = number
        if word != "duration_ms" or "tests" not in self._numbers:
            return
        self._end_run()
        count = self._numbers.get
        counts = Counts(
            count("pass", 0), count("fail", 0) + count("cancelled", 0), count("skipped", 0) + count("todo", 0)
        )
        reporter = self._tap if mark == "#" else self._spec
        self.begin(reporter.start)
        self._ended = _Ended(reporter.entries, counts, self.line_number)
        self._spec, self._tap, self._numbers = SpecTree(), TapStream(), {}

    def _end_run(self) -> None:
        if not self._ended:
            return
        entries, counts, last_line = self._ended
        failed = [entry for entry in entries if entry.failed] if counts.failed else []
        parents = sum(entry.is_parent for entry in failed)
        if self._repeated:
            failed = _borne_out(failed, self._repeated.entries)
        leaves = sum(not entry.is_parent for entry in failed)
        if leaves > counts.failed:
            failed = []
        self._add(entries, failed)
        self.run.names_every_pass = any(not entry.failed for entry in entries)
        # Of the parents, it counts those that are tests and not suites. Its tree does not tell them apart.
        named = counts.failed if leaves <= counts.failed <= leaves + parents else leaves
        self.end(counts, named, last_line=last_line)
        self._ended, self._repeated, self._is_repeating = None, None, False

    def _add(self, entries: list[NodeEntry], failed: list[NodeEntry]) -> None:
        for entry in entries:
            if not entry.failed and not entry.is_parent:
                self.run.add((_SUITE, entry.title), SKIP if entry.skipped else PASS)
        for entry in failed:
            result = entry.error.result_without_type if entry.error else Result(failures=1)
            if not entry.is_parent:
                self.run.add((_SUITE, entry.title), result)
            elif result.message:  # an error of its own, as from a hook
                self.run.add((_SUITE, entry.title), replace(result, doubt=Doubt.PSEUDO_TEST))

    def close(self) -> None:
        self._end_run()
        if self._tap.entries:
            self.begin(self._tap.start)
            self._add(self._tap.entries, [entry for entry in self._tap.entries if entry.failed])
        elif self._spec.start is not None:  # with no summary, a cross may be a suite's or a test's own output
            self.begin(self._spec.start)


def _borne_out(failed: list[NodeEntry], repeated: list[NodeEntry]) -> list[NodeEntry]:
    """The failures that the closing list has too, with its text: since Node 22 the tree has none."""
    waiting: dict[str, list[NodeEntry]] = {}
    for entry in reversed(repeated):
        waiting.setdefault(entry.title, []).append(entry)
    confirmed = []
    for entry in failed:
        if waiting.get(entry.title):
            entry.error = waiting[entry.title].pop().error
            confirmed.append(entry)
    return confirmed
