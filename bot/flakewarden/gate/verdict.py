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
from itertools import chain
from pathlib import Path

from flakewarden.errors import ConfigError
from flakewarden.gate.listings import Listing, ListUnavailable, load_listings
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result
from flakewarden.reports import JobReport, Source, parents_of, read_reports
from flakewarden_shared.matching import Matching

_SYSTEM = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}.get(sys.platform, sys.platform)
# From 124 up a status is not a runner's: it comes from `timeout`, from a shell, or from a signal.
_TEST_FAILURE_STATUSES = range(1, 124)
_PYTEST_FAILURE_STATUS = 1  # its others mean that it was interrupted or broke down
_STDERR = 2

_Stamps = dict[Path, tuple[int, ...]]


@dataclass
class GateVerdict:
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
) -> GateVerdict:
    """`reports` are files, folders or glob patterns. `spare_stdout` sends the command's output to stderr."""
    listings, warnings = [], []
    if not disabled_list:
        warnings.append("No --list was given, so nothing is forgiven.")
    else:
        try:
            listings = load_listings(disabled_list, {_SYSTEM, *platforms}, environ)
        except ListUnavailable as error:
            warnings.append(f"{error} Nothing is forgiven.")

    before = {pattern: _snapshot(pattern) for pattern in reports}
    status = _run(command, stdout=_STDERR if spare_stdout else None)
    written = {pattern: _written(pattern, stamps) for pattern, stamps in before.items()}
    report = read_reports(dict.fromkeys(chain.from_iterable(written.values())))

    verdict = GateVerdict(status, warnings=warnings + report.warnings)
    _sort_failures(report, listings, verdict)
    verdict.problems += _gaps(report, written, failed=bool(status))
    verdict.problems += _status_problems(report, verdict)
    return verdict


def _gaps(report: JobReport, written: Mapping[str, Sequence[Source]], *, failed: bool) -> Iterator[str]:
    missing = [] if report.files else list(written)
    if failed and len(written) > 1:  # in `a && b`, a forgiven failure in `a` keeps `b` from running
        missing = [it for it, sources in written.items() if report.sources.isdisjoint(sources)]
    if places := ", ".join(missing):
        yield f"The command wrote no report at {places}. Files from before it started do not count."
    if report.files and report.incomplete:
        yield "The reports do not cover the whole run, so a failure may be missing."


def _status_problems(report: JobReport, verdict: GateVerdict) -> Iterator[str]:
    if not (status := verdict.status):
        return
    if status not in _TEST_FAILURE_STATUSES:
        yield f"The command was killed or could not run (status {status})."
    elif not verdict.forgiven and not verdict.failed:
        yield f"The command exited with status {status}, and no failed test explains it."
    elif report.by_pytest and status != _PYTEST_FAILURE_STATUS:
        yield (
            f"From pytest, status {status} means that the run stopped early. "
            "If it comes from a wrapper such as make, put the gate inside that."
        )


def _sort_failures(report: JobReport, listings: Sequence[Listing], verdict: GateVerdict) -> None:
    # A second environment can look like `--last-failed`, so a failed command gets no credit for one.
    unretried = report.unretried | (report.restarted if verdict.status else set())
    failures = {test: result for test, result in report.results.items() if _stands(test, result, unretried)}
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


def _stands(test: TestId, result: Result, unretried: Collection[tuple[str, str]]) -> bool:
    """The runner has already let off a test that passed on a retry, and so has our plugin a muted one."""
    if result.doubt is Doubt.PSEUDO_TEST:
        return True
    return result.has_unmuted_failure if test in unretried else result.fails_job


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


def _written(pattern: str, before: _Stamps) -> list[Source]:
    return [
        Source(path, str(path), named=path == Path(pattern))
        for path, stamp in _snapshot(pattern).items()
        if before.get(path) != stamp
    ]


def _snapshot(pattern: str) -> _Stamps:
    """Two of these show what was written between them, with no clock to trust."""
    stats = {path: path.stat() for path in _files(pattern)}
    return {path: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def _files(pattern: str) -> Iterator[Path]:
    # A path that exists is taken as it is, brackets and all. Path.glob refuses absolute patterns.
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    for match in map(Path, matches):
        yield from filter(Path.is_file, match.rglob("*") if match.is_dir() else [match])
