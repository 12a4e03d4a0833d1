"""`cargo test` and nextest in a log. Suites are spelt as nextest's report spells them."""

import re
from dataclasses import dataclass, field

from flakewarden.model.logs import Counts, LoggedRun
from flakewarden.model.results import Result
from flakewarden.runners.cargo import nextest
from flakewarden.runners.cargo.panics import failure_from
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.log import LogReader
from flakewarden.runners.text import ClippedText

_NEXTEST = re.compile(nextest.START)
_COMPILING = re.compile(r" ++Compiling (\S++) v\S++ \((?:/|[A-Z]:)")
_TARGET = re.compile(
    r" ++(?:Doc-tests (\S++)$"
    r"|Running (?:(unittests )?(\S++) )?\(?\S*?deps[/\\](\w++)-[0-9a-f]{16}(?:\.exe)?\)?$)"
)
_RUNNING = re.compile(r"running \d++ tests?$")
_TEST = re.compile(r"test (\S++.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ok$|ignored|FAILED)")
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_RESULT = re.compile(
    r"test result: \w++\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; "
    r"\d++ measured; (\d{1,9}) filtered"
)
_HINT = re.compile(r"error: (?:doc)?test failed, to rerun pass [`'](?:-p (\S++) )?--([a-z]++)(?: ([\w-]++))?")
_ALL_TARGETS_RAN = re.compile(r"error: \d++ targets? failed")


@dataclass(frozen=True)
class _Target:
    package: str  # "" if unknown; perhaps with "_" for "-"
    kind: str  # lib, doc, bin, test, bench or example
    name: str = ""

    def suite(self, spellings: dict[str, str]) -> str:
        package = spellings.get(self.package, self.package)
        if self.kind in ("lib", "doc"):
            return package
        name = self.name if self.kind == "test" else f"{self.kind}/{spellings.get(self.name, self.name)}"
        return f"{package}::{name}" if package else name


@dataclass
class _Binary:
    """What one test program printed."""

    run: LoggedRun
    target: _Target | None  # the last that cargo had announced
    tests: dict[str, Result] = field(default_factory=dict)
    announced_failures: list[str] = field(default_factory=list)
    listed_failures: list[str] | None = None
    outputs: dict[str, ClippedText] = field(default_factory=dict)
    output: ClippedText | None = None
    depth: int = 0  # of the programs that its tests ran

    @property
    def failures(self) -> list[str]:
        counts = self.run.counts
        if counts is None:
            return self.announced_failures
        tellings = (self.listed_failures or [], self.announced_failures)
        return next((names for names in tellings if len(names) == counts.failed), [])

    def read(self, line: str) -> None:
        if line == "failures:":
            self.listed_failures, self.output = [], None
        elif line.startswith("---- ") and (heading := _OUTPUT.match(line)):
            self.output = self.outputs[heading[1]] = ClippedText()
        elif self.output:
            self.output.add(line + "\n")
        elif self.listed_failures is not None and line.startswith("    "):
            self.listed_failures.append(line.strip())
        elif test := _TEST.match(line):
            if test[2] == "FAILED":
                self.announced_failures.append(test[1])
            else:
                self.tests[test[1]] = PASS if test[2] == "ok" else SKIP


class CargoLog(LogReader):
    signs = (nextest.START, r"running \d++ tests?$")

    def __init__(self, runner: str) -> None:
        super().__init__(runner)
        self._nextest: nextest.NextestOutput | None = None
        self._binaries: list[_Binary] = []
        self._binary: _Binary | None = None
        self._targets: list[_Target] = []
        self._hints: list[_Target] = []  # of the targets that failed
        self._spellings: dict[str, str] = {}
        self._stopped = False

    def read(self, line: str) -> None:
        if line.startswith("    Starting") and _NEXTEST.match(line):
            self._end_nextest()
            self._nextest = nextest.NextestOutput(self.begin())
        elif self._nextest and not (self._nextest.counts and _TARGET.match(line)):
            self._nextest.read(line, self.line_number)
        elif line.startswith("running ") and _RUNNING.match(line):
            self._begin_binary()
        elif self._binary and line.startswith("test result") and (result := _RESULT.match(line)):
            self._end_binary(self._binary, *map(int, result.groups()))
        elif not self._read_cargo(line) and self._binary and not self._binary.depth:
            self._binary.read(line)

    def _read_cargo(self, line: str) -> bool:
        """Whether this is a line of cargo's own."""
        if not line.startswith(("   ", "error: ")):
            return False
        if target := _TARGET.match(line):
            self._end_nextest()
            self._targets.append(self._target(*target.groups()))
            self._stopped = False
        elif hint := _HINT.match(line):
            self._hints.append(_Target(hint[1] or "", hint[2], hint[3] or ""))
            self._spellings.update({hint[1].replace("-", "_"): hint[1]} if hint[1] else {})
            self._stopped = hint[2] != "doc"
        elif compiling := _COMPILING.match(line):
            self._spellings[compiling[1].replace("-", "_")] = compiling[1]
        elif _ALL_TARGETS_RAN.match(line):
            self._stopped = False
        else:
            return False
        return True

    def _target(self, doc: str | None, unit: str | None, source: str | None, name: str) -> _Target:
        """Cargo does not name the package, but it runs each package's own library or program first."""
        if doc or (unit and (source or "").endswith("lib.rs")):
            return _Target(doc or name, "doc" if doc else "lib")
        package = self._targets[-1].package if self._targets else ""
        if len(self._spellings) == 1 and not package:
            [package] = self._spellings
        if unit:
            return _Target(name if name in self._spellings or not package else package, "bin", name)
        file = re.split(r"[/\\]", source or "")[-1].removesuffix(".rs")
        return _Target(package, "test", file if file.replace("-", "_") == name else name)

    def _begin_binary(self) -> None:
        target = self._targets[-1] if self._targets else None
        if self._binary and self._binary.target is target and (target or self._binary.output):
            self._binary.depth += 1
            return
        self._binary = _Binary(self.begin(), target)
        self._binaries.append(self._binary)

    def _end_binary(self, binary: _Binary, passed: int, failed: int, ignored: int, filtered: int) -> None:
        if binary.depth:
            binary.depth -= 1
            return
        binary.run.counts, binary.run.deselected = Counts(passed, failed, ignored), bool(filtered)
        binary.run.names_every_pass = sum(result is PASS for result in binary.tests.values()) >= passed
        self.end(binary.run.counts, len(binary.failures))
        self._binary = None

    def _end_nextest(self) -> None:
        if self._nextest:
            self._nextest.finish()
            if self._nextest.counts:
                self.end(self._nextest.counts, last_line=self._nextest.summary_line)
            self._nextest = self.open_run = None

    def close(self) -> None:
        """Cargo and the tests write to different pipes, so their lines are paired by order if they can be."""
        self._end_nextest()
        binaries = self._binaries
        if len(self._targets) == len(binaries):
            for binary, target in zip(binaries, self._targets, strict=True):
                binary.target = target
        failed = [binary for binary in binaries if not binary.run.counts or binary.run.counts.failed]
        if len(failed) == len(self._hints):
            for binary, hint in zip(failed, self._hints, strict=True):
                package = hint.package or (binary.target.package if binary.target else "")
                binary.target = _Target(package, hint.kind, hint.name)
        if self._stopped and binaries:
            binaries[-1].run.problem = "it stopped at the first target that failed"
        for binary in binaries:
            self._name_tests(binary)

    def _name_tests(self, binary: _Binary) -> None:
        suite = binary.target.suite(self._spellings) if binary.target else ""
        binary.run.suites.add(suite)
        for name in binary.failures:
            binary.tests[name] = failure_from(str(binary.outputs.get(name, "")))
        binary.run.tests = {(suite, name): result for name, result in binary.tests.items()}
