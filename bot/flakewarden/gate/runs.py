"""What one run of the test command left to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path

from flakewarden.gate.command import CommandRun
from flakewarden.gate.report_files import snapshot, written_since
from flakewarden.model.identity import TestId
from flakewarden.model.provenance import FileSelection, Provenance
from flakewarden.model.results import Result
from flakewarden.reports import JobReport, Source, read_reports
from flakewarden.runners.entries import PASS, SKIP


@dataclass(frozen=True)
class GatedRun:
    command: CommandRun
    report: JobReport
    fresh: JobReport  # in which what a cache replayed counts as skipped
    written: Mapping[str, Sequence[Source]]  # by pattern, of `--reports`
    is_up_to_date: bool  # it succeeded, and left the reports of an earlier run as they were
    out_of_reach: str = ""  # why the runner got no orders, as a clause

    @property
    def was_cut(self) -> bool:
        return self.report.incomplete or self.command.timed_out

    def results(self) -> dict[TestId, Result]:
        """Of every test, each with its scope. Only what really ran has passed or failed."""
        report = self.fresh
        results = {TestId(*test): PASS for test in report.scoped(report.passed)}
        results |= {TestId(*test): SKIP for test in report.scoped(report.skipped)}
        return results | {self.scoped(test): result for test, result in report.results.items()}

    def ran(self) -> dict[TestId, Result]:
        return {test: result for test, result in self.results().items() if result.passes or result.failures}

    def scoped(self, test: TestId) -> TestId:
        return test.within(test.scope or self.report.scope)

    def unscoped(self, test: TestId) -> TestId:
        """As the report has it: with no scope, if all its tests share one."""
        return test.within("") if test.scope == self.report.scope else test


class ReportWatch:
    """Reads the files at `--reports` that are written from now on."""

    def __init__(self, patterns: Sequence[str], scope: str) -> None:
        self._scope = scope
        self._began = datetime.now(UTC)
        self._before = {pattern: snapshot(pattern) for pattern in patterns}

    def read(self, command: CommandRun, asked_for: Sequence[Path]) -> GatedRun:
        """Without `--reports`, it reads those that the runner was `asked_for`."""
        written = {pattern: written_since(stamps, pattern) for pattern, stamps in self._before.items()}
        own = [Source(path, "The runner's report") for path in asked_for]
        sources = dict.fromkeys(chain.from_iterable(written.values()) if written else own)
        read = partial(read_reports, sources, folder=self._scope, succeeded=not command.status)
        report = fresh = read()
        if any(map(self._has_replays, report.provenances)):
            every_file = frozenset(file.digest for file in report.provenances)
            fresh = read(FileSelection(every_file, frozenset(), self._began))
        is_up_to_date = not command.status and not sources and self._has_old_reports()
        return GatedRun(command, report, fresh, written, is_up_to_date)

    def _has_replays(self, file: Provenance) -> bool:
        return file.has_cached_suites or any(date.is_well_before(self._began) for date in file.dates[:1])

    def _has_old_reports(self) -> bool:
        return any(read_reports(written_since({}, pattern)).files for pattern in self._before)
