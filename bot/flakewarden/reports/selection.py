"""Dates report files, and takes out of them what a cache only replayed."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from flakewarden.model.provenance import FileSelection, Provenance, ReportDate
from flakewarden.runners.entries import SKIP, Batch, Findings

_YEARS = range(2000, 3000)  # with no date to give, runners write the year 1 or 1970
_FINE_TIME = re.compile(rb'time="\d+\.\d{3}(?!000)\d{3}')
_FEWEST_FINE_TIMES = 3  # that differ


def is_finely_timed(head: bytes) -> bool:
    return len(set(_FINE_TIME.findall(head))) >= _FEWEST_FINE_TIMES


def provenance_of(digest: bytes, name: str, findings: Findings) -> Provenance:
    texts = {batch.started or findings.started for batch in findings.batches}
    dates = sorted(filter(None, map(_date, texts)), key=lambda date: date.at)
    return Provenance(
        digest,
        name,
        tuple(dates),
        frozenset(findings.job_ids),
        has_cached_suites=bool(findings.cached_suites),
        is_finely_timed=findings.is_finely_timed,
    )


def without_replays(digest: bytes, findings: Findings, selection: FileSelection) -> Findings:
    """A replayed test counts as skipped: it is still there, but it did not run."""
    fresh_batches = 0
    for batch in findings.batches:
        date = _date(batch.started or findings.started)
        if digest in selection.replayed or (date and date.is_well_before(selection.began)):
            batch.tests, batch.started = dict.fromkeys(batch.tests, SKIP), ""
        else:
            batch.tests.update({key: SKIP for key in batch.tests if key[0] in findings.cached_suites})
            fresh_batches += 1
    # What a wholly replayed file says of its job, a crash or a platform, is of another job.
    return findings if fresh_batches or not findings.batches else Findings(findings.budget, findings.batches)


def tested_at(files: Iterable[Findings]) -> datetime | None:
    """The date of the last suite that failed or, with none, of the last suite."""
    dated = [
        (_fails(batch), date.at)
        for findings in files
        for batch in findings.batches
        if (date := _date(batch.started or findings.started))
    ]
    return max(dated)[1] if dated else None


def _fails(batch: Batch) -> bool:
    return any(result.fails_job for result in batch.tests.values() if result.failures)


def _date(text: str) -> ReportDate | None:
    """ISO 8601, or the form that Mocha takes from HTTP."""
    if not (text := text.strip().replace(" UTC", "Z")):
        return None
    try:
        at = datetime.fromisoformat(text) if text[:4].isdecimal() else _http_date(text)
    except (ValueError, OverflowError):
        return None
    if at.year not in _YEARS:
        return None
    return ReportDate(at.replace(tzinfo=at.tzinfo or UTC), has_zone=at.tzinfo is not None)


def _http_date(text: str) -> datetime:
    from email.utils import parsedate_to_datetime  # slow to load, and `gate` seldom needs it

    return parsedate_to_datetime(text)
