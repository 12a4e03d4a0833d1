"""`go test` in a log: plain, with -v or with -json, and gotestsum."""

import json
import re

from flakewarden.model.logs import Counts
from flakewarden.runners.go.dialect import WHOLE_PACKAGE
from flakewarden.runners.go.gotestsum import HEADINGS, ClosingList
from flakewarden.runners.go.package import PackageOutput
from flakewarden.runners.log import LogReader, tally
from flakewarden.runners.text import failure

_AFTER_VERDICT = r"[ \t]++(\S++)[ \t]++(\d++\.\d++s|\(cached\)|\[(?:build|setup) failed\])"
_PACKAGE = re.compile(rf"(ok|FAIL){_AFTER_VERDICT}")
_GOTESTSUM_PACKAGE = re.compile(r"(?:[✓✖] |PASS|FAIL) (\S++)(?: \((cached|[\d.hmµns]++)\).*)?$")
_GOTESTSUM_TEST = re.compile(r"(?:.*\.)?(?:Test|Example|Fuzz)")
_DONE = re.compile(r"DONE (?:(\d{1,4}) runs, )?(\d{1,9}) tests?((?:, \d{1,9} [a-z]++)*+) in \d")


class GoLog(LogReader):
    signs = (
        r"=== RUN  ",
        r"--- FAIL: \S++ \(",
        r"DONE \d+ (?:runs, \d+ )?tests?\b",
        r'\{"Time":"[^"\n]*+","Action"',
        r"ok[ \t]++\S++[ \t]++(?:\d++\.\d++s|\(cached\))",
        r"FAIL\t\S++[ \t][\d\[]",
    )
    encloses = False

    def _reset(self) -> None:
        self._package = PackageOutput()
        self._by_name: dict[str, PackageOutput] = {}  # -json mixes them
        self._doubted: re.Match[str] | None = None  # a package's line that came while a test was running
        self._list: ClosingList | None = None
        self._is_rerun = False
        self._short_names: dict[str, bool] = {}  # gotestsum's packages, and whether each was cached

    def read(self, line: str) -> None:
        if line.startswith("DONE ") and (done := _DONE.match(line)):
            self._read_done(done)
        elif self._list or line in HEADINGS:
            self._list = self._list or ClosingList()
            self._list.read(line)
        elif line.startswith('{"Time":'):
            self._read_event(line)
        elif line.startswith(("ok", "FAIL")) and (verdict := _PACKAGE.match(line)):
            self._read_verdict(verdict)
        elif line.startswith(("✓", "✖", "PASS ", "FAIL ")) and (short := _GOTESTSUM_PACKAGE.match(line)):
            if not _GOTESTSUM_TEST.match(short[1]):
                self._short_names[short[1]] = short[2] == "cached"
        else:
            if self._doubted:
                self._settle_doubt(line)
            self._package.read(line)

    def _read_verdict(self, verdict: re.Match[str]) -> None:
        self._believe_doubted()
        package = self._package
        if package.running and not (package.crashed or package.has_verdict):
            self._doubted = verdict
        else:
            self._end_package(package, verdict)
            self._package = PackageOutput()

    def _settle_doubt(self, line: str) -> None:
        """If the running test ends after all, it printed that line. If another begins, its process died."""
        words = line.split(maxsplit=3)
        if len(words) > 2 and words[0] == "---" and words[2] in self._package.running:
            self._doubted = None
        elif line.startswith("=== RUN") and "/" not in line:
            self._believe_doubted()

    def _believe_doubted(self) -> None:
        if self._doubted:
            self._end_package(self._package, self._doubted)
            self._package, self._doubted = PackageOutput(), None

    def _read_event(self, line: str) -> None:
        if '"Output"' not in line:
            return
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            return  # a long line of a test's own output, which was cut
        name, text = str(event.get("Package")), str(event.get("Output")).rstrip("\n")
        if name not in self._by_name:
            self._by_name[name] = PackageOutput()
        verdict = _PACKAGE.match(text)
        if verdict and verdict[2] == name:
            self._end_package(self._by_name.pop(name), verdict)
        else:
            self._by_name[name].read(text, printed_by=str(event.get("Test")))

    def _end_package(self, package: PackageOutput, verdict: re.Match[str]) -> None:
        failed, suite = verdict[1] == "FAIL", verdict[2]
        if self.open_run and suite in self.open_run.suites and not self._is_rerun:
            self._end_run()
        run = self.run
        run.suites.add(suite)
        if verdict[3] == "(cached)":
            run.cached.add(suite)
        run.deselected |= "[no tests to run]" in verdict.string
        run.names_every_pass |= package.is_verbose
        if failed and (package.running or not package.has_verdict):
            run.problem = f"{suite} did not build, or did not run to its end"
            run.died_in = (suite, next(reversed(package.running))) if package.running else None
        if failed and package.crashed and not package.failed:
            package.fail_those_running()
        results = package.results()
        if not failed:  # so its tests only printed those lines
            results = {name: result for name, result in results.items() if not result.failures}
        if failed and not package.failed:
            results[WHOLE_PACKAGE] = failure("", str(package.output))
        for name, result in results.items():
            run.add((suite, name), result, retry=True)

    def _read_done(self, done: re.Match[str]) -> None:
        count = {word.rstrip("s"): number for word, number in tally(done[3]).items()}
        failed, skipped = count.get("failure", 0), count.get("skipped", 0)
        run = self.run
        if failed and not self._list:  # a round of --rerun-fails
            self._is_rerun = True
            return
        listed = self._list or ClosingList()
        if not run.suites:
            run.suites = set(self._short_names)
            run.cached = {name for name, cached in self._short_names.items() if cached}
        listed.correct(run, rounds=int(done[1] or 1))
        run.problem = "a package did not build, or crashed" if listed.crashed or "error" in count else ""
        run.suites_with_skips = {suite for (suite, _), result in run.tests.items() if result.skips}
        if skipped and not run.suites_with_skips:
            run.suites_with_skips = None
        self.end(Counts(max(0, int(done[2]) - failed - skipped), failed, skipped), listed.failures)
        self._reset()

    def _end_run(self) -> None:
        """`go test` has no summary, so each package's verdict is the only check."""
        results = self.run.tests.values()
        failed = sum(bool(result.failures) for result in results)
        skipped = sum(bool(result.skips) for result in results)
        self.end(Counts(len(results) - failed - skipped, failed, skipped), failed)

    def close(self) -> None:
        self._believe_doubted()
        unfinished = (self._package, *self._by_name.values())
        if self._is_rerun or any(package.entries or package.running for package in unfinished):
            self.run.problem = "the results of a package are cut short"
        elif self.open_run:
            self._end_run()
