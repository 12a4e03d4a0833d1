"""Gradle's test tasks in its log. It gives counts only when a test has failed."""

import re

from flakewarden.model.logs import Counts
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader
from flakewarden.runners.text import ClippedText, failure

_TASK = re.compile(r"> Task (\S++)(?: ([A-Z-]++))?$")
_TEST_TASK = re.compile(
    r"test|test\w*Test|(?!compile|process|generate|ktlint|detekt|\w*(?:style|pmd|bugs))\w+Test"
)
_RESULTS = (" FAILED", " PASSED", " SKIPPED")
_WORKER = re.compile(r"Gradle Test (?:Run|Executor) ")
_TOTALS = re.compile(r"(\d{1,9}) tests? completed, (\d{1,9}) failed(?:, (\d{1,9}) skipped)?$")
_CLASS = re.compile(r"[\w.$]++")
_FRAME = re.compile(r"\bat (?:[\w.@]*+/++)?([\w.$]+)\.[^.(\n]*+\(")


class GradleLog(LogReader):
    signs = (r"> Task \S*?[:a-z][tT]est(?: |$)", r"\d\d{0,8} tests? completed, ")
    encloses = False

    def __init__(self, runner: str) -> None:
        super().__init__(runner)
        self._task = ""
        self._outcomes: dict[str, str] = {}  # of the test tasks that have given no counts
        self._entries: dict[str, list[tuple[str, str, ClippedText]]] = {}  # by task: path, result, trace
        self._trace: ClippedText | None = None

    def read(self, line: str) -> None:
        if self._trace and line.startswith("    "):
            self._trace.add(line[4:] + "\n")
            return
        self._trace = None
        if line.startswith("> Task ") and (task := _TASK.match(line)):
            self._task = task[1]
            if _TEST_TASK.fullmatch(task[1].rpartition(":")[2]):
                self._outcomes[task[1]] = task[2] or self._outcomes.get(task[1], "")
        elif line.endswith(_RESULTS) and " > " in line and line[0] not in " >":
            path, _, word = line.rpartition(" ")
            self._trace = ClippedText()
            self._entries.setdefault(self._task, []).append((path, word, self._trace))
        elif line[:1].isdigit() and (totals := _TOTALS.match(line)):
            total, failed, skipped = (int(number or 0) for number in totals.groups())
            self._end_task(self._task, Counts(max(0, total - failed - skipped), failed, skipped))
        elif line.startswith(("BUILD SUCCESSFUL", "BUILD FAILED")):
            self._end_build(succeeded="SUCCESSFUL" in line)

    def _end_task(self, task: str, counts: Counts | None) -> None:
        run = self.begin()
        run.task = task
        paths: dict[Key, str] = {}
        entries = self._entries.pop(task, [])
        classes = {
            _key(path)[0]: name for path, _, trace in entries if (name := _full_name(path, str(trace)))
        }
        for path, word, trace in entries:
            if word == "FAILED" and counts and not counts.failed:
                continue  # a test printed it
            suite, name = _key(path)
            test = (classes.get(suite, suite), name)
            result = failure("", str(trace)) if word == "FAILED" else PASS if word == "PASSED" else SKIP
            is_retry = (
                paths.setdefault(test, path) == path and test in run.tests and not run.tests[test].passes
            )
            run.add(test, result, retry=is_retry and _CLASS.match(name) is not None and " " not in name)
        run.names_every_pass = any(result.passes for result in run.tests.values())
        self._outcomes.pop(task, None)
        if counts:
            self.end(counts, sum(result.failures for result in run.tests.values()))

    def _end_build(self, *, succeeded: bool) -> None:
        """A task that was not seen to fail has passed."""
        for task, outcome in list(self._outcomes.items()):
            if outcome in ("UP-TO-DATE", "FROM-CACHE"):
                self._end_task(task, Counts())
                self.runs[-1].cached.add("")
            elif not outcome and (succeeded or task not in self._entries):
                self._end_task(task, Counts())
        self.close()

    def close(self) -> None:
        for task in list(self._entries):
            self._end_task(task, None)
        self._outcomes.clear()


def _key(path: str) -> Key:
    """`Cart > Empty > isFree()` is in a nested class. `Cart > parses(String) > [1] a` is named by its end."""
    *groups, name = path.split(" > ")
    outer, *inner = [group for group in groups if not _WORKER.match(group)] or [""]
    nested = [group for group in inner if group.isidentifier() and group[0].isupper()]
    return "$".join([outer, *nested]), name


def _full_name(path: str, trace: str) -> str:
    """Gradle now prints a class without its package, which only a full stack trace gives."""
    suite = _key(path)[0]
    return next((name for name in _FRAME.findall(trace) if name.endswith(f".{suite}")), "")
