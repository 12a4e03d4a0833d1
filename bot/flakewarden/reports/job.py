"""All the files of one job, read and joined into one report."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from flakewarden.decoding import as_text, decode
from flakewarden.reports import ctrf, gotest, junit, trx, xmlstream
from flakewarden.reports.doubts import mark_doubts
from flakewarden.reports.entries import PASS, SKIP, Findings, Key
from flakewarden.reports.files import File, Source, Walker
from flakewarden.reports.limits import Budget, Unreadable
from flakewarden.reports.retries import is_rerun
from flakewarden.reports.text import storable
from flakewarden.triage.identity import TestId
from flakewarden.triage.results import Report, Result, add_up

Reader = Callable[[Iterator[str], Findings], None]

_XML_READERS: dict[str, Reader] = {"testsuites": junit.read, "testsuite": junit.read, "TestRun": trx.read}
_XML_NAME = re.compile(r"(^|/)(?!\._)[^/]*\.(xml|trx)$", re.IGNORECASE)  # macOS adds a ._ twin to each file
_MAX_WARNINGS = 100


def read_reports(sources: Iterable[Source]) -> Report:
    """Read the files, folders and zips of one job. Bad content never raises: it becomes a warning."""
    job = _Job()
    walker = Walker(job.budget, job.read, job.refuse)
    for source in sources:
        walker.walk(source)
    return job.finish()


@dataclass(frozen=True)
class _ReportFile:
    name: str
    findings: Findings


class _Job:
    def __init__(self) -> None:
        self.budget = Budget()
        self._report = Report()
        self._files: dict[bytes, _ReportFile] = {}  # by digest, so that a copy counts once

    def read(self, file: File) -> None:
        head = as_text(file.head)
        reader = _reader_for(file.name, head)
        if reader is None:
            self._pass_over(file, head)
            return
        self.budget.spend_bytes(file.size)
        digest = hashlib.sha256()

        def chunks() -> Iterator[bytes]:
            for chunk in file.chunks():
                digest.update(chunk)
                yield chunk

        findings = Findings(self.budget)
        try:
            reader(decode(chunks()), findings)
        finally:
            self._files.setdefault(digest.digest(), _ReportFile(file.name, findings))

    def _pass_over(self, file: File, head: str) -> None:
        # A killed runner leaves such a file, and its tests are then unaccounted for.
        if _XML_NAME.search(file.name) and xmlstream.root_of(head, named_xml=True) is None:
            raise Unreadable("is not XML, or is cut before its first element" if head else "is empty")
        if file.named and not head:
            raise Unreadable("is empty")
        if file.named:
            self._warn(f"{file.name} is not a test report (JUnit XML, TRX, CTRF or go test -json).")

    def refuse(self, name: str, reason: Unreadable) -> None:
        self._report.incomplete = True
        self._warn(f"{name} {reason}. Results may be missing.")

    def _warn(self, text: str) -> None:
        warnings = self._report.warnings
        if len(warnings) < _MAX_WARNINGS:
            warnings.append(storable(text))
        elif len(warnings) == _MAX_WARNINGS:
            warnings.append(f"Only the first {_MAX_WARNINGS} warnings are shown.")

    def finish(self) -> Report:
        report = self._report
        files = sorted(self._files.values(), key=lambda file: (file.findings.started, file.name))
        report.files = len(files)
        report.digest = hashlib.sha256(b"".join(sorted(self._files))).digest()
        for file in files:
            report.platforms |= file.findings.platforms
            report.job_ids |= file.findings.job_ids
            report.rerun_disabled |= file.findings.rerun_disabled
            if file.findings.crash:
                report.incomplete = True
                self._warn(f"{file.name} shows that {file.findings.crash}. Other tests may not have run.")
        for key, result in _join(file.findings for file in files).items():
            if result is PASS:
                report.passed.append(key)
            elif result is SKIP:
                report.skipped.append(key)
            else:
                report.results[TestId(*key)] = result
        mark_doubts(report)
        return report


def _reader_for(name: str, head: str) -> Reader | None:
    if root := xmlstream.root_of(head, named_xml=bool(_XML_NAME.search(name))):
        return _XML_READERS.get(root)
    if gotest.recognises(head):
        return gotest.read
    return ctrf.read if ctrf.recognises(head) else None


def _join(files: Iterable[Findings]) -> dict[Key, Result]:
    tests: dict[Key, Result] = {}
    for findings in files:
        for batch in findings.batches:
            earlier = {key: tests[key] for key in batch.tests.keys() & tests.keys()}
            rerun = is_rerun(batch, earlier)
            tests.update(batch.tests)
            for key, result in earlier.items():
                one_test = findings.rerun_disabled or (rerun and result.failures > 0)
                tests[key] = add_up([result, tests[key]], one_test=one_test)
    return tests
