"""What one pytest session printed, and the results that follow from it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from flakewarden.model.logs import Counts, LoggedRun
from flakewarden.model.results import Result
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.text import ClippedText, failure

_LOCATION = re.compile(r'(?:  File ")?(\S{1,500}?\.py)(?::\d+:|", line \d)')
_TEST_FILE = re.compile(r"(?:^|[/\\])(?:test[^/\\]*|[^/\\]*_test)\.py$")
_WORKSPACE = re.compile(r"(?:/home/runner/work|/Users/runner/work|/__w|[A-Z]:/a)/[^/]+/[^/]+/")
_PHASE = re.compile(r"ERROR at (setup|teardown) of ")
_MESSAGE = re.compile(r" *+$| - (?:assert|[\w.]++(?::|$))")
_COLLECTING = "ERROR collecting "
_MAX_ERROR_LINES = 20
_MAX_CUTS = 20


@dataclass
class Section:
    """One failure's traceback, under its heading."""

    heading: str
    trace: ClippedText = field(default_factory=ClippedText)
    error: list[str] = field(default_factory=list)  # the last block of "E" lines
    file: str = ""  # the first test file that it passes through
    _in_error: bool = False

    def add(self, line: str) -> None:
        self.trace.add(line + "\n")
        is_error = line.startswith("E ") or line == "E"
        if is_error and not self._in_error:
            self.error = []
        if is_error and len(self.error) < _MAX_ERROR_LINES:
            self.error.append(line[1:])
        self._in_error = is_error
        location = _LOCATION.match(line) if not self.file and ".py" in line else None
        if location and _TEST_FILE.search(location[1]):
            self.file = location[1]

    @property
    def title(self) -> str:
        return _PHASE.sub("", self.heading, count=1).removeprefix(_COLLECTING).removeprefix("[doctest] ")

    def as_failure(self, short: str) -> Result:
        """Worded as in pytest's report, so that a failure has one shape in both."""
        indent = len(self.error[0]) - len(self.error[0].lstrip()) if self.error else 0
        summary = "\n".join(line[indent:] for line in self.error) or short
        if self.heading.startswith(_COLLECTING):
            summary = "collection failure"
        elif phase := _PHASE.match(self.heading):
            summary = f'failed on {phase[1]} with "{summary}"'
        return failure(summary, str(self.trace))


@dataclass
class Session:
    first_line: int
    last_line: int = 0
    has_header: bool = False
    rootdir: str = ""
    selected: int | None = None
    stop: str = ""  # pytest's own words for why it stopped early
    totals: Counter[str] | None = None
    part: str = ""  # the title of the part that is being printed; "" while tests run
    before_inner: tuple[str, dict[str, int]] | None = None  # where it stood when a part came out of order
    has_captured: bool = False
    muted: bool = False
    running: str = ""  # a node id that still waits for its result
    inner: list["Session"] = field(default_factory=list)  # sessions that began and ended meanwhile

    # Each by pytest's word for the result. A failure may be told in all four ways, or in just one.
    marks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # files
    verbose: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # node ids
    short: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # "node id - message"
    sections: dict[str, list[Section]] = field(default_factory=lambda: defaultdict(list))
    files: set[str] = field(default_factory=set)
    muted_tests: dict[str, Result] = field(default_factory=dict)

    @property
    def counts(self) -> Counts | None:
        totals = self.totals
        if totals is None:
            return None
        skipped = totals["skipped"] + totals["xfailed"]
        return Counts(totals["passed"] + totals["xpassed"], totals["failed"] + totals["error"], skipped)

    @property
    def lacks_tests(self) -> bool:
        return self.counts is not None and self.counts.total < (self.selected or 0)

    @cached_property
    def _titles(self) -> set[str]:
        return {section.title for sections in self.sections.values() for section in sections}

    def forget_inner_session(self) -> None:
        """What seemed to be its ending was that of a session that one of its tests ran."""
        self.totals, self.stop = None, ""
        self.short.clear()
        if self.before_inner:
            self.part, sizes = self.before_inner
            for word, sections in self.sections.items():
                del sections[sizes.get(word, 0) :]
        elif not self.has_captured:
            self.part = ""
        self.before_inner = None

    def begin_part(self, title: str) -> None:
        if title in ("ERRORS", "FAILURES") and self.part in (title, "FAILURES") and not self.before_inner:
            self.before_inner = self.part, {word: len(sections) for word, sections in self.sections.items()}
        self.part = title

    def as_run(self) -> LoggedRun:
        run = LoggedRun("pytest", counts=self.counts, muted=self.muted, problem=self.stop)
        run.suites = {_module(file) for file in self.files}
        self._add_passes_and_skips(run)
        failures = self._failures("FAILED", run) + self._failures("ERROR", run)
        for node_id, _ in failures:
            run.tests.pop(_key(node_id), None)  # a test passes before its teardown fails
        for node_id, result in failures:
            crashed = result.message.startswith("worker 'gw")
            run.add(_key(node_id), replace(result, node_id=node_id, crashed=crashed), retry=True)
        self._add_retries(run)
        for node_id, result in self.muted_tests.items():
            if not run.tests.get(_key(node_id), SKIP).failures:  # or else its guard failed it
                run.tests[_key(node_id)] = result
        if self.totals is None:
            run.died_in = _key(self.running) if self.running else None
        else:
            run.deselected = bool(self.totals["deselected"])
            if self.lacks_tests and not run.problem and not run.deselected:
                run.problem = f"it gives results for fewer than its {self.selected} tests"
        return run

    def _named(self, *words: str) -> list[str]:
        if announced := [node_id for word in words for node_id in self.verbose[word]]:
            return announced
        listed = [line for word in words for line in self.short[word] if not line.startswith("[")]
        return [self._split(line)[0] for line in listed]

    def _add_passes_and_skips(self, run: LoggedRun) -> None:
        passed = dict.fromkeys(map(_key, self._named("PASSED", "XPASS")), PASS)
        if run.counts is None or len(passed) <= run.counts.passed:  # or else a test printed some
            run.tests.update(passed)
        run.tests.update(dict.fromkeys(map(_key, self._named("SKIPPED", "XFAIL")), SKIP))
        if run.counts:
            run.names_every_pass = 0 < len(passed) == run.counts.passed
            if len(self.marks["SKIPPED"]) == run.counts.skipped:
                run.suites_with_skips = {_module(file) for file in self.marks["SKIPPED"]}

    def _add_retries(self, run: LoggedRun) -> None:
        retried = self._named("RERUN")
        counted = self.totals["rerun"] if self.totals else len(retried)
        if len(retried) > counted:
            return
        sections = self._sections_by_title("RERUN")
        for node_id in retried:
            test = _key(node_id)
            if test not in run.tests and run.complete:
                run.tests[test] = PASS
            if test in run.tests:
                found = sections.get(_title(node_id))
                result = found.pop().as_failure("") if found else Result(failures=1)
                run.add(test, replace(result, node_id=node_id), retry=True)

    def _failures(self, word: str, run: LoggedRun) -> list[tuple[str, Result]]:
        """Node ids and failures, from the first telling that agrees with pytest's count."""
        listed = [self._split(line) for line in self.short[word]]
        announced = [(node_id, "") for node_id in self.verbose[word]]
        if self.totals is None:
            return self._with_messages(word, announced)
        counted = self.totals[word.lower()]
        headed = self._from_headings(word) if len(self.sections[word]) == counted else []
        tellings = [listed, announced, headed]
        agreeing = [telling for telling in tellings if len(telling) == counted]
        if agreeing or not counted:
            return self._with_messages(word, agreeing[0] if counted else [])
        named = max((telling for telling in tellings if len(telling) < counted), key=len, default=[])
        run.problem = run.problem or f"it counts {counted} {word.lower()}, but names {len(named)}"
        return self._with_messages(word, named)

    def _sections_by_title(self, word: str) -> dict[str, list[Section]]:
        """Last first, so that they can be popped in order."""
        sections = defaultdict(list)
        for section in reversed(self.sections[word]):
            sections[_without_subtest(section.title)].append(section)
        return sections

    def _with_messages(self, word: str, failures: list[tuple[str, str]]) -> list[tuple[str, Result]]:
        sections = self._sections_by_title(word)
        told = []
        for node_id, short in failures:
            if found := sections.get(_title(node_id)):
                told.append((node_id, found.pop().as_failure(short.removesuffix("..."))))
            else:
                told.append((node_id, _from_one_line(node_id, short)))
        return told

    def _from_headings(self, word: str) -> list[tuple[str, str]]:
        """A heading lacks the file. The marks of progress give that, in the same order, or the traceback."""
        sections, files = self.sections[word], self.marks[word]
        if len(files) != len(sections):
            files = [self._relative(section.file) for section in sections]
        failures = []
        for section, file in zip(sections, files, strict=True):
            names, bracket, parameters = _without_subtest(section.title).partition("[")
            if section.heading.startswith(_COLLECTING):
                failures.append((section.title, ""))
            elif file and all(name.isidentifier() for name in names.split(".")):
                failures.append((f"{file}::{names.replace('.', '::')}{bracket}{parameters}", ""))
        return failures

    def _relative(self, path: str) -> str:
        path = path.replace("\\", "/")
        if self.rootdir:
            path = path.removeprefix(self.rootdir.replace("\\", "/") + "/")
        if workspace := _WORKSPACE.match(path):
            return path[workspace.end() :]
        return "" if path.startswith(("/", "../")) or ":" in path else path

    def _split(self, line: str) -> tuple[str, str]:
        """A node id and its message. Parameters may hold " - " and brackets of their own."""
        node_id, _, message = line.partition(" - ")
        if "[" not in node_id:
            return node_id.rstrip(), message
        cuts = [found.start() + 1 for found in re.finditer(r"\](?: - | *$)", line)][:_MAX_CUTS]
        headed = [cut for cut in cuts if _title(line[:cut]) in self._titles]
        likely = [cut for cut in cuts if _MESSAGE.match(line, cut)]
        cut = (headed or likely or cuts or [len(node_id)])[0]
        return line[:cut], line[cut + len(" - ") :]


def _from_one_line(node_id: str, message: str) -> Result:
    """With `--tb=no` the run knew no more than this line. But pytest may have cut it to fit the terminal."""
    if "::" not in node_id:
        return Result(failures=1, message="collection failure")
    return replace(failure(message), shape="") if message.endswith("...") else failure(message)


def _without_subtest(title: str) -> str:
    name = title.partition(" ")[0]
    return title if "[" in name else name


def _title(node_id: str) -> str:
    """What heads this test's traceback."""
    address, bracket, parameters = node_id.partition("[")
    file, *names = address.split("::")
    return (".".join(names) or file) + bracket + parameters


def _module(path: str) -> str:
    return path.replace("\\", "/").lstrip("./").removesuffix(".py").replace("/", ".")


def _key(node_id: str) -> Key:
    address, bracket, parameters = node_id.partition("[")
    file, *names = address.split("::")
    if not names:
        return "pytest", _module(node_id)
    return ".".join([_module(file), *names[:-1]]), names[-1] + bracket + parameters
