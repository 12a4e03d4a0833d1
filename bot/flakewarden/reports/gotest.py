"""The events of `go test -json`, one to a line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from flakewarden.reports.limits import Unreadable, affordable_json, check_item_size, too_many_parts
from flakewarden.runners import go
from flakewarden.runners.entries import PASS, SKIP, Findings
from flakewarden.runners.go.dialect import WHOLE_PACKAGE, settle_attempts, watch_for_panic
from flakewarden.runners.text import WatchedText, failure, storable

_ACTIONS = ("start", "run", "output", "pass", "fail", "skip", "build-output", "build-fail")
_CACHED = re.compile(r"ok\s+\S+\s+\(cached\)")
_EVENT = re.compile(
    r'^\{(?=.{0,500}"Action": ?"(' + "|".join(_ACTIONS) + r')")(?=.{0,500}"(Package|ImportPath|Test)":)',
    re.MULTILINE,
)


def recognises(head: str) -> bool:
    return _EVENT.search(head) is not None


@dataclass
class _Package:
    output: WatchedText = field(default_factory=watch_for_panic)
    running: dict[str, WatchedText] = field(default_factory=dict)
    started: bool = False  # a package that is only built, and warns, has no end
    has_failed_test: bool = False


def read(texts: Iterator[str], findings: Findings) -> None:
    log = _Log(findings)
    try:
        for event in _events(texts):
            log.add(event)
    finally:
        log.close()


def _events(texts: Iterable[str]) -> Iterator[dict[str, str]]:
    """Other lines are passed over: the compiler and the tests write to the same stream."""
    last, damaged = "", False
    for line in _lines(texts):
        last = line if line.strip() else last
        if not line.startswith("{"):
            continue
        if affordable_json(line) != line:
            raise too_many_parts("line")
        try:
            event = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            damaged = damaged or '"Action"' in line
            continue
        last = ""
        yield {name: value for name, value in event.items() if isinstance(value, str)}
    if last.startswith("{"):
        raise Unreadable("is cut short in its last line")
    if damaged:
        raise Unreadable("has a damaged event")


def _lines(texts: Iterable[str]) -> Iterator[str]:
    rest = ""
    for text in texts:
        *lines, rest = (rest + text).split("\n")
        yield from lines
        check_item_size(len(rest), "line")
    yield rest


class _Log:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._batch = findings.new_batch(go.RUNNER.dialect)
        self._packages: dict[str, _Package] = {}  # those that have not ended

    def add(self, event: dict[str, str]) -> None:
        action = event.get("Action")
        if action not in _ACTIONS:
            return
        self._findings.note_start(event.get("Time", ""))
        # A build names its package as "example.com/a [example.com/a.test]".
        suite = storable(event.get("Package") or event.get("ImportPath", "").partition(" ")[0])
        if suite not in self._packages:
            self._findings.budget.spend_entry((suite,))
            self._packages[suite] = _Package()
        package, name = self._packages[suite], storable(event.get("Test", ""))
        package.started |= "Package" in event
        match action:
            case "output" if not name and _CACHED.match(event.get("Output", "")):
                self._findings.cached_suites.add(suite)
            case "output" | "build-output":
                package.running.get(name, package.output).add(event.get("Output", ""))
            case "run" if name and not name.startswith("Benchmark"):  # a sound benchmark has no end
                if name in package.running:
                    self._abandon(suite, name)
                self._findings.budget.spend_entry((name,))
                package.running[name] = watch_for_panic()
            case "pass" | "skip" if name:
                package.running.pop(name, None)
                self._batch.add((suite, name), PASS if action == "pass" else SKIP)
            case "fail" if name:
                self._fail(suite, name)
            case "pass" | "skip" | "fail" | "build-fail":
                self._end_package(suite, failed=action in ("fail", "build-fail"))

    def _fail(self, suite: str, name: str, *, ended: bool = True) -> None:
        package = self._packages[suite]
        package.has_failed_test = True
        output = package.running.pop(name, package.output)
        if output.crash:
            self._findings.crash = f"{name} panicked"
        crashed = bool(output.crash) or not ended
        self._batch.add((suite, name), replace(failure("", str(output)), crashed=crashed))

    def _abandon(self, suite: str, name: str) -> None:
        self._findings.crash = f"{name} never ended"
        self._fail(suite, name, ended=False)

    def _end_package(self, suite: str, *, failed: bool) -> None:
        package = self._packages[suite]
        for name in list(package.running):
            self._abandon(suite, name)
        if failed and not package.has_failed_test:
            self._fail(suite, WHOLE_PACKAGE)
        elif failed and package.output.crash:
            self._findings.crash = f"{suite} panicked"
        del self._packages[suite]

    def close(self) -> None:
        try:
            for suite, package in list(self._packages.items()):
                if package.started:
                    self._findings.crash = f"{suite} never ended"
                self._end_package(suite, failed=False)
        finally:
            settle_attempts(self._batch, self._findings)
