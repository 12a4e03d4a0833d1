"""All the files of one job, read and joined into one report."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from flakewarden.decoding import decode
from flakewarden.model.logs import JobLog
from flakewarden.model.provenance import FileSelection, Provenance
from flakewarden.model.results import Report
from flakewarden.reports import logs
from flakewarden.reports.attempts import fold_attempts
from flakewarden.reports.files import File, Source, Walker
from flakewarden.reports.foreign import ForeignFormat, foreign_format
from flakewarden.reports.formats import FORMATS, READERS, Reader, reader_for
from flakewarden.reports.joining import Part, join
from flakewarden.reports.limits import ReadingBudget, Unreadable
from flakewarden.reports.retries import series_order
from flakewarden.reports.selection import is_finely_timed, provenance_of, tested_at, without_replays
from flakewarden.reports.twins import drop_twins
from flakewarden.runners.entries import Findings, Key
from flakewarden.runners.registry import runner_with
from flakewarden.runners.text import storable

_MAX_WARNINGS = 100


@dataclass
class JobReport(Report):
    """With what only `gate` needs to make sense of an exit status, and is not stored."""

    # Those that held a report, or a copy of one. A report is the same wherever it lay.
    sources: set[Source] = field(default_factory=set, compare=False)
    runners: set[str] = field(default_factory=set, compare=False)  # by name, or "unknown"
    by_pytest: bool = False  # at least in part
    may_fail_on_flakes: bool = False  # as its runner can be set to
    stops: list[str] = field(default_factory=list)  # the signs that the run stopped early, as clauses
    unretried: set[Key] = field(default_factory=set)  # they repeat, but no pass among them undoes a failure
    restarted: set[Key] = field(default_factory=set)  # pytest ran them again, perhaps as a retry
    succeeded: bool = field(default=False, compare=False)  # as its reader was told
    foreign: list[str] = field(default_factory=list, compare=False)  # files ignored beside a report
    provenances: list[Provenance] = field(default_factory=list, compare=False)  # of each file
    log: JobLog | None = None  # if it was read from logs; with no known runner, `files` is 0


def read_reports(
    sources: Iterable[Source],
    selection: FileSelection | None = None,
    *,
    folder: str = "",
    succeeded: bool = False,
) -> JobReport:
    """Read the files, folders and zips of one job. Bad content never raises: it becomes a warning.

    `folder` is the scope in which they were made, if that is known. `succeeded` says that their runner
    is known to have exited with 0.
    """
    job = _Job(folder, succeeded=succeeded)
    walker = Walker(job.budget, job.read, job.refuse)
    for source in sources:
        job.source = source
        walker.walk(source)
    return job.finish(selection)


@dataclass(frozen=True)
class _ReportFile:
    name: str
    findings: Findings
    reader: Reader | None = None
    log: JobLog = field(default_factory=JobLog)


class _Job:
    source: Source  # the one that is being walked

    def __init__(self, folder: str, *, succeeded: bool) -> None:
        self._folder = folder
        self._succeeded = succeeded
        self._foreign: list[tuple[str, Unreadable]] = []
        self.budget = ReadingBudget()
        self._report = JobReport(succeeded=succeeded)
        self._files: dict[bytes, _ReportFile] = {}  # by digest, so that a copy counts once
        self._logs: dict[bytes, _ReportFile] = {}
        self._log_sources: set[Source] = set()

    def read(self, file: File) -> None:
        if logs.is_from_github(file):
            self._read_log(file)
        elif reader := reader_for(file):
            self._report.sources.add(self.source)
            findings = Findings(self.budget, folder=self._folder, succeeded=self._succeeded)
            findings.is_finely_timed = is_finely_timed(file.head)
            self._read_into(self._files, _ReportFile(file.name, findings, reader), file, reader)
        elif foreign := foreign_format(file):
            self._read_foreign(file, foreign)
        elif file.named and logs.is_text(file):
            self._read_log(file)
        elif file.named:
            self._warn(f"{file.name} is not a test report ({FORMATS}), and is not text.")

    def _read_foreign(self, file: File, foreign: ForeignFormat) -> None:
        if foreign.may_be_log and file.named and self._holds_log(file):
            return
        if foreign.stands_alone:
            raise foreign.refusal()
        self._foreign.append((file.name, foreign.refusal()))

    def _read_log(self, file: File) -> None:
        if self._files and not file.named:
            return
        if not self._holds_log(file) and file.named:
            self._warn(f"{file.name} is not a test report ({FORMATS}), or the log of a known test runner.")

    def _holds_log(self, file: File) -> bool:
        logs.check_size(file)
        found = _ReportFile(file.name, Findings(self.budget))
        self._read_into(self._logs, found, file, partial(logs.read, log=found.log))
        if found.log.runs:
            self._log_sources.add(self.source)
        return bool(found.log.runs)

    def _read_into(
        self, kept: dict[bytes, _ReportFile], found: _ReportFile, file: File, read: Reader
    ) -> None:
        self.budget.spend_bytes(file.size)
        digest = hashlib.sha256()

        def chunks() -> Iterator[bytes]:
            for chunk in file.chunks():
                digest.update(chunk)
                yield chunk

        try:
            read(decode(chunks()), found.findings)
        finally:
            kept.setdefault(digest.digest(), found)

    def _fall_back_on_logs(self) -> None:
        """Beside a report, a log would only tell of the same tests again."""
        if self._files or not self._logs:
            return
        found = [file.log for file in self._logs.values()]
        self._report.log = JobLog(
            runs=[run for log in found for run in log.runs],
            failed_steps=[step for log in found for step in log.failed_steps],
        )
        self._report.sources = self._log_sources
        self._files = {digest: file for digest, file in self._logs.items() if file.log.runs}

    def _select(self, selection: FileSelection) -> None:
        self._files = {
            digest: replace(file, findings=without_replays(digest, file.findings, selection))
            for digest, file in self._files.items()
            if digest in selection.files
        }

    def refuse(self, name: str, reason: Unreadable) -> None:
        self._report.incomplete = True
        self._warn(f"{name} {reason}. Results may be missing.")

    def _warn(self, text: str) -> None:
        warnings = self._report.warnings
        if len(warnings) < _MAX_WARNINGS:
            warnings.append(storable(text))
        elif len(warnings) == _MAX_WARNINGS:
            warnings.append(f"Only the first {_MAX_WARNINGS} warnings are shown.")

    def finish(self, selection: FileSelection | None) -> JobReport:
        report = self._report
        self._fall_back_on_logs()
        self._account_for_foreign_files()
        report.digest = hashlib.sha256(b"".join(sorted(self._files))).digest()
        if selection:
            self._select(selection)
        report.provenances = [
            provenance_of(digest, file.name, file.findings) for digest, file in self._files.items()
        ]
        report.tested_at = tested_at(file.findings for file in self._files.values())

        files = sorted(self._files.values(), key=_order_of_runs)
        fold_attempts({file.name: file.findings for file in files})
        by_format = ([file.findings for file in files if file.reader is reader] for reader in READERS)
        drop_twins(list(filter(None, by_format)))
        for file in files:
            self._note_run(file.name, file.findings)
        parts = (Part(batch, file.findings, file.name) for file in files for batch in file.findings.batches)
        report.restarted = join(parts, report)
        return report

    def _account_for_foreign_files(self) -> None:
        if self._files:  # they most likely tell of the same run again
            self._report.foreign = [storable(name) for name, _ in self._foreign]
        else:
            for name, reason in self._foreign:
                self.refuse(name, reason)

    def _note_run(self, name: str, findings: Findings) -> None:
        """What one file says besides its tests."""
        report, dialects = self._report, {batch.dialect for batch in findings.batches}
        report.files += 1
        report.platforms |= findings.platforms
        report.job_ids |= findings.job_ids
        report.rerun_disabled |= findings.rerun_disabled
        report.by_pytest |= findings.by_pytest
        report.unretried |= findings.unretried
        report.may_fail_on_flakes |= any(dialect.may_fail_on_flakes for dialect in dialects)
        report.runners.update(map(runner_with, dialects))
        if findings.crash:
            report.stops.append(storable(findings.crash))
            report.incomplete = True
            self._warn(f"{name} shows that {findings.crash}. Other tests may not have run.")


def _order_of_runs(file: _ReportFile) -> tuple[str, tuple[int, str, str]]:
    return file.findings.started, series_order(file.name)
