"""pytest's terminal output. Its tests may print whole sessions, so a summary is only believed in the end."""

import re
from collections import Counter

from flakewarden.model.results import Result
from flakewarden.runners.log import LogReader
from flakewarden.runners.pytest.session import Section, Session

_START = "= test session starts ="
_COUNT = r"\d{1,9} (?:subtests? )?[a-z]{1,20}+"
_TOTALS = rf"(?:{_COUNT}(?:, {_COUNT})*+|no tests ran) in \d+\.\d+(?:s| seconds)(?: \([^)]{{1,30}}\))?"
_SUMMARY = re.compile(rf"(=*+) ?({_TOTALS}) ?=*+")
_SELECTED = re.compile(
    r"(?:collecting \.\.\. )?collected (\d{1,9}) items?(?:.* (\d{1,9}) selected)?"
    r"|\d+ workers? \[(\d{1,9}) item"
)
_SHARD = re.compile(r"Running (\d{1,9}) items in this shard")
_WORD = r"(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN|SUBFAIL(?:ED)?)"
_NODE = r"([^\s:]++::[^\s\[]++(?:\[.*?\](?= |$))?)"
_RESULT_END = r"(?:(?<=ED)[(\[].*| \(.*| \[[\d.]++s\])?+ *+(?:\[[ \d/%]++\]|[\d.]++[mu]?s)?+ *+$"
_VERBOSE = re.compile(rf"{_NODE}(?: <- \S++)? {_WORD}{_RESULT_END}")
_STARTED = re.compile(rf"{_NODE}(?: |$)")
_LATE_RESULT = re.compile(_WORD + _RESULT_END)
_SUBTEST = r"(?:\[[^\]]*+\])?+(?: ?\(.{0,200}?\))??"
_FROM_WORKER = re.compile(rf"\[gw\d++\] (?:\[[ \d/%]++\] )?{_WORD}{_SUBTEST} ([^\s:]++::.*)")
_LISTED = re.compile(
    rf"(?:[(\[].{{0,200}}?[)\]] )?{_WORD}{_SUBTEST} (?:\[[\d.]++s\] )?([^\s(][^\s:]*+(?:::.*| - .*)?)$"
)
_PROGRESS = re.compile(r"(?:([^\s:]++) )?([.FEsxXRu,y-]++) *+(\[[ \d/%]++\])?$")
_MARKS = {"F": "FAILED", "E": "ERROR", "s": "SKIPPED", "x": "SKIPPED"}
_PARTS_WITH_SECTIONS = {"FAILURES": "FAILED", "ERRORS": "ERROR", "RERUNS": "RERUN"}
_SHORT_SUMMARY = "short test summary info"
_PLUGIN = "flakewarden"
_MUTED, _BEING_FIXED = " muted:", " closes the issue:"  # the ends of two of its headings
_ATTEMPTS = re.compile(r"  ([^\s:]++::.*?) \(((?:\d{1,9} )?(?:passed|failed)[^()]{0,200}+)\)(?:  \S++)?$")
_PRETTY_RESULTS = re.compile(r"Results \([\d.]++s\):$")  # pytest-pretty's summary, with a count on each line
_PRETTY_COUNT = re.compile(rf" ++({_COUNT})$")
_MAX_DEPTH = 20


class PytestLog(LogReader):
    signs = (
        r"==*+ (?:test session starts|FAILURES|ERRORS|short test summary info) =",
        rf"==*+ {_TOTALS}",
        rf"\d\d{{0,8}} (?:passed|failed|skipped|errors?|deselected|xfailed)(?:, {_COUNT})*+ in \d+\.\d+s",
    )

    def __init__(self, runner: str) -> None:
        super().__init__(runner)
        self._open: list[Session] = []  # each began while the one before it was open
        self._ended: list[Session] = []
        self._section: Section | None = None
        self._file = ""  # whose marks of progress are being printed
        self._plugin_heading = ""
        self._pretty_counts: list[str] | None = None

    def read(self, line: str) -> None:
        if self._pretty_counts is not None and self._read_pretty_count(line, self._pretty_counts):
            return
        first = line[:1]
        if _START in line and line.endswith("=") and (first == "=" or not self._part):
            self._start(has_header=True)
        elif (first == "=" or first.isdigit() or first == "n") and (
            totals := _SUMMARY.fullmatch(line.rstrip())
        ):
            self._end(totals[2], framed=bool(totals[1]))
        elif first and first in "=_-!" and (title := _title_in(line)):
            self._read_title(first, title, line)
        elif first == "R" and self._open and _PRETTY_RESULTS.match(line):
            self._pretty_counts = []
        elif self._section:
            self._section.add(line)
        elif not (part := self._part):
            self._read_progress(line)
        elif part == _SHORT_SUMMARY and (listed := _LISTED.match(line)):
            self._open[-1].short[_plain(listed[1])].append(listed[2])
        elif part == _PLUGIN:
            self._read_plugin(line)

    @property
    def _part(self) -> str:
        return self._open[-1].part if self._open else ""

    def _start(self, *, has_header: bool) -> Session:
        if len(self._open) == _MAX_DEPTH:
            self._give_up(self._open.pop(0))
        self._open.append(Session(self.line_number, has_header=has_header))
        self._section, self._file = None, ""
        return self._open[-1]

    def _resume(self) -> Session:
        """The open session. If more comes after a summary that a test may have printed, then a test did."""
        if self._open:
            return self._open[-1]
        if not self._ended or not (self._ended[-1].has_captured or self._ended[-1].lacks_tests):
            return self._start(has_header=False)
        session = self._ended.pop()
        session.forget_inner_session()
        self._open.append(session)
        return session

    def _end(self, totals: str, *, framed: bool) -> None:
        if self._open and self._open[-1].has_header and not framed:
            return
        session = self._resume()
        session.totals = Counter()
        for count, word in re.findall(r"(\d+) ([a-z ]+?)s?(?:,| in )", totals):
            session.totals["failed" if word == "subtests failed" else word] += int(count)
        session.last_line = self.line_number
        self._open.pop()
        self._section = None
        is_inner = (self._open and self._open[-1].has_header) or self._part
        (self._open[-1].inner if is_inner else self._ended).append(session)

    def _read_pretty_count(self, line: str, counts: list[str]) -> bool:
        if count := _PRETTY_COUNT.match(line):
            counts.append(count[1])
            return True
        self._pretty_counts = None
        if counts:
            self._end(", ".join(counts) + ",", framed=True)
        return False

    def _read_title(self, rule: str, title: str, line: str) -> None:
        if rule == "=" and (self._open or title in ("FAILURES", "ERRORS", _SHORT_SUMMARY)):
            self._read_part(title)
        elif rule == "_" and (self._open or (self._ended and self._ended[-1].has_captured)):
            session = self._resume()
            if session.part == _SHORT_SUMMARY:  # so that one was a test's
                session.part = "FAILURES"
            if word := _PARTS_WITH_SECTIONS.get(session.part):
                self._section = Section(title)
                session.sections[word].append(self._section)
        elif rule == "!" and self._open:
            self._open[-1].stop = f"it says “{title[:100]}”"
        elif rule == "-" and self._open and title.startswith(("Captured ", "generated xml", "coverage:")):
            self._open[-1].has_captured |= title.startswith("Captured ")
            self._section = None
        elif self._section:
            self._section.add(line)

    def _read_part(self, title: str) -> None:
        known = (*_PARTS_WITH_SECTIONS, _SHORT_SUMMARY, _PLUGIN, "PASSES", "XFAILURES", "XPASSES")
        if title not in known and not title.startswith(
            ("warnings summary", "slowest ", "rerun test", "tests cov")
        ):
            return  # tests print banners too
        session = self._resume()
        session.begin_part(_SHORT_SUMMARY if title.startswith("rerun test") else title)
        session.muted |= title == _PLUGIN
        self._section = None
        if title == _SHORT_SUMMARY:
            session.short.pop("FAILED", None)
            session.short.pop("ERROR", None)

    def _read_progress(self, line: str) -> None:
        if "::" in line:
            self._read_verbose(line)
        elif progress := _PROGRESS.match(line):
            self._read_marks(*progress.groups())
        elif self._open:
            self._read_header(self._open[-1], line)

    def _read_verbose(self, line: str) -> None:
        if not self._open and not (self._ended and self._ended[-1].lacks_tests and _VERBOSE.match(line)):
            return
        session = self._resume()
        if result := _VERBOSE.match(line):
            session.verbose[_plain(result[2])].append(result[1])
            session.running = ""
        elif result := _FROM_WORKER.match(line):
            session.verbose[_plain(result[1])].append(result[2].rstrip().partition(" <- ")[0])
            session.running = ""
        elif started := _STARTED.match(line):
            session.running = started[1]

    def _read_marks(self, file: str | None, marks: str, percentage: str | None) -> None:
        if not self._open and file is None and (percentage or not self._ended):
            self._start(has_header=False)
        if file and "." in file and self._open:
            self._file = file
            self._open[-1].files.add(file)
        if self._file and self._open and file in (None, self._file):
            for mark, word in _MARKS.items():
                self._open[-1].marks[word].extend([self._file] * marks.count(mark))

    def _read_header(self, session: Session, line: str) -> None:
        if session.running and (result := _LATE_RESULT.match(line)):
            session.verbose[_plain(result[1])].append(session.running)
            session.running = ""
        elif line.startswith("rootdir: ") and not session.rootdir:
            session.rootdir = line.removeprefix("rootdir: ").partition(", ")[0]
        elif session.selected is None and (selected := _SELECTED.match(line)):
            session.selected = int(selected[2] or selected[1] or selected[3])
        elif shard := _SHARD.match(line):
            session.selected = int(shard[1])

    def _read_plugin(self, line: str) -> None:
        """pytest shows a muted failure as an expected one, and only our plugin's list tells them apart.

        It also counts the repeats of a test that is being fixed.
        """
        if not line.startswith(" "):
            self._plugin_heading = line
        elif self._plugin_heading.endswith((_MUTED, _BEING_FIXED)) and (test := _ATTEMPTS.match(line)):
            tries = {word: int(n or 1) for n, word in re.findall(r"(?:(\d{1,9}) )?(passed|failed)", test[2])}
            muted = self._plugin_heading.endswith(_MUTED)
            result = Result(tries.get("passed", 0), tries.get("failed", 0), muted=muted, node_id=test[1])
            self._open[-1].muted_tests[test[1]] = result

    def _give_up(self, session: Session) -> None:
        """It never ended. Unless it was showing a test's output, the sessions after it were real ones."""
        if session.has_header or session.sections:
            self._ended.append(session)
        if not session.has_captured:
            self._ended.extend(session.inner)

    def close(self) -> None:
        self._read_pretty_count("", self._pretty_counts or [])
        for session in self._open:
            self._give_up(session)
        for session in self._ended:
            self.runs.append(session.as_run())
            self.spans.append(range(session.first_line, max(session.first_line, session.last_line)))


def _title_in(line: str) -> str:
    """The words between two rules, as in "=== FAILURES ===". A row of "_ _ _" has none."""
    rule = line[0]
    inner = line.rstrip().strip(rule)
    has_rules = line.rstrip().endswith(rule) and inner.startswith(" ") and inner.endswith(" ")
    return inner[1:-1] if has_rules and inner.strip(" _") else ""


def _plain(word: str) -> str:
    return "FAILED" if word.startswith("SUBFAIL") else word
