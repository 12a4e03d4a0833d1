"""Runs a test command and forgives the failures of disabled tests, for runners that have no plugin.

Whatever might hide a real failure keeps the gate shut.
"""

import glob
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flakewarden.errors import ConfigError
from flakewarden.gate_list import Listing, ListUnavailable, load_listings
from flakewarden.reports import Source, parents_of, read_reports
from flakewarden.triage.identity import Matching, TestId
from flakewarden.triage.results import Doubt, Outcome, Report

_SYSTEM = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}.get(sys.platform, sys.platform)
# From 124 up a status is not a runner's: it comes from `timeout`, from a shell, or from a signal.
_TEST_FAILURE_STATUSES = range(1, 124)
_STDERR = 2


@dataclass
class Verdict:
    status: int  # the command's
    forgiven: dict[TestId, str] = field(default_factory=dict)  # each with its issue's link
    failed: dict[TestId, str] = field(default_factory=dict)  # each with why it is not forgiven
    problems: list[str] = field(default_factory=list)  # why the reports cannot vouch for the run
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failed and not self.problems


def run_gate(
    command: Sequence[str],
    *,
    reports: Sequence[str],
    disabled_list: str | None,
    platforms: Collection[str],
    environ: Mapping[str, str],
    spare_stdout: bool = False,
) -> Verdict:
    """`reports` are files, folders or glob patterns. `spare_stdout` sends the command's output to stderr."""
    listings, warnings = [], []
    if not disabled_list:
        warnings.append("No --list was given, so nothing is forgiven.")
    else:
        try:
            listings = load_listings(disabled_list, {_SYSTEM, *platforms}, environ)
        except ListUnavailable as error:
            warnings.append(f"{error} Nothing is forgiven.")

    before = _snapshot(reports)
    status = _run(command, stdout=_STDERR if spare_stdout else None)
    written = [path for path, stamp in _snapshot(reports).items() if before.get(path) != stamp]

    named = set(map(Path, reports))
    report = read_reports(Source(path, str(path), named=path in named) for path in written)
    verdict = judge(report, status, listings)
    verdict.warnings[:0] = warnings
    return verdict


def judge(report: Report, status: int, listings: Sequence[Listing]) -> Verdict:
    verdict = Verdict(status, warnings=list(report.warnings))
    _sort_failures(report, listings, verdict)
    if not report.files:
        verdict.problems.append(
            "The command wrote no report where --reports points. Files from before it started do not count."
        )
    elif report.incomplete:
        verdict.problems.append("The reports do not cover the whole run, so a failure may be missing.")
    if status and status not in _TEST_FAILURE_STATUSES:
        verdict.problems.append(f"The command was killed or could not run (status {status}).")
    elif status and not verdict.forgiven and not verdict.failed:
        verdict.problems.append(f"The command exited with status {status}, and no failed test explains it.")
    return verdict


def _sort_failures(report: Report, listings: Sequence[Listing], verdict: Verdict) -> None:
    # The runner has already let off a test that passed on a retry, and so has our plugin a muted one.
    failures = {
        test: result
        for test, result in report.results.items()
        if (result.outcome is Outcome.FAILED and not result.muted) or result.doubt is Doubt.PSEUDO_TEST
    }
    covering = _listings_by_test(listings, failures)
    for test, result in failures.items():
        if result.doubt is Doubt.PSEUDO_TEST:
            verdict.failed[test] = "a failure outside any one test is never forgiven"
        elif fixed := [listing.url for listing in covering[test] if listing.being_fixed]:
            verdict.failed[test] = f"this pull request says that it fixes {fixed[0]}"
        elif covering[test]:
            verdict.forgiven[test] = covering[test][0].url
        else:
            verdict.failed[test] = "not disabled on this platform"
    for test, url in list(verdict.forgiven.items()):
        for parent in parents_of(test):
            if parent in verdict.failed and failures[parent].doubt is Doubt.PARENT and not covering[parent]:
                del verdict.failed[parent]
                verdict.forgiven[parent] = url


def _listings_by_test(listings: Sequence[Listing], tests: Iterable[TestId]) -> dict[TestId, list[Listing]]:
    covered = Matching().covered((listing.test for listing in listings), tests)
    by_test = defaultdict(list)
    for listing in listings:
        for test in covered.get(listing.test, ()):
            by_test[test].append(listing)
    return by_test


def _run(command: Sequence[str], *, stdout: int | None) -> int:
    program = shutil.which(command[0]) or command[0]  # Windows does not find npm.cmd by itself
    try:
        return subprocess.run([program, *command[1:]], stdout=stdout, check=False).returncode
    except OSError as error:
        raise ConfigError(
            f"Cannot run {command[0]}: {error.strerror}. Put the test command after --, word by word."
        ) from error


def _snapshot(patterns: Iterable[str]) -> dict[Path, tuple[int, ...]]:
    """Two of these show what was written between them, with no clock to trust."""
    stamps: dict[Path, tuple[int, ...]] = {}
    for path in _files(patterns):
        stat = path.stat()
        stamps[path] = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
    return stamps


def _files(patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        # A path that exists is taken as it is, brackets and all. Path.glob refuses absolute patterns.
        matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
        for match in map(Path, matches):
            yield from filter(Path.is_file, match.rglob("*") if match.is_dir() else [match])
