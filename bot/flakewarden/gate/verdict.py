"""Runs a test command and forgives the failures of disabled tests, for runners that have no plugin.

Whatever might hide a real failure keeps the gate shut.
"""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from flakewarden.gate.command import CommandRun, run_command
from flakewarden.gate.failures import sort_failures
from flakewarden.gate.listings import ListUnavailable, load_listings, respelt
from flakewarden.gate.report_files import add_properties, snapshot, written_since
from flakewarden.gate.scripts import repeats_tests, stops_in
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result
from flakewarden.reports import JobReport, Source, read_reports
from flakewarden.runners.alarms import LOW_COVERAGE
from flakewarden_shared import scopes

_SYSTEM = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}.get(sys.platform, sys.platform)
# From 124 up a status is not a runner's: it comes from `timeout`, from a shell, or from a signal.
_TEST_FAILURE_STATUSES = range(1, 124)
_PYTEST_FAILURE_STATUS = 1  # its others mean that it was interrupted or broke down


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

    before = {pattern: snapshot(pattern) for pattern in reports}
    run = run_command(command, environ, spare_stdout=spare_stdout)
    written = {pattern: written_since(stamps, pattern) for pattern, stamps in before.items()}
    scope = scopes.scope_of(Path.cwd(), environ)
    report = read_reports(dict.fromkeys(chain.from_iterable(written.values())), folder=scope)

    failures = _failures(report, run)
    listings = [respelt(listing, report) for listing in listings]
    found = sort_failures(failures, listings, report.scope or scope)
    unreported = _unreported(run, len(failures))
    stops = [reason for reason in unreported if reason != LOW_COVERAGE]
    warnings += report.warnings
    warnings += _tell_the_bot(report, {scopes.PROPERTY: scope, "flakewarden.incomplete": "; ".join(stops)})

    verdict = GateVerdict(run.status, found.forgiven, found.failed, warnings=warnings)
    verdict.problems += _gaps(report, written, failed=bool(run.status))
    verdict.problems += (f"The command shows that {reason}." for reason in unreported)
    verdict.problems += _status_problems(report, verdict)
    return verdict


def _gaps(report: JobReport, written: Mapping[str, Sequence[Source]], *, failed: bool) -> Iterator[str]:
    missing = [] if report.files else list(written)
    if failed and len(written) > 1:  # in `a && b`, a forgiven failure in `a` keeps `b` from running
        missing = [it for it, sources in written.items() if report.sources.isdisjoint(sources)]
    if places := ", ".join(missing):
        yield f"The command wrote no report at {places}. Files from before it started do not count."
    if report.files and report.incomplete:
        reason = f": {report.stops[0]}" if report.stops else ""
        yield f"The reports do not cover the whole run, so a failure may be missing{reason}."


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


def _failures(report: JobReport, run: CommandRun) -> dict[TestId, Result]:
    """The runner has already let off a test that passed on a retry, and so has our plugin a muted one."""
    # A second environment can look like `--last-failed`, so a failed command gets no credit for one.
    unretried = report.unretried | (report.restarted if run.status else set())
    retried = set() if run.status else report.restarted
    repeated = bool(run.status) and any(map(repeats_tests, run.scripts))
    failures = {
        test: result
        for test, result in report.results.items()
        if result.doubt is Doubt.PSEUDO_TEST
        or (result.fails_job and not (result.passes and test[:2] in retried))
        or (result.has_unmuted_failure and (repeated or test[:2] in unretried))
    }
    if run.status and report.may_fail_on_flakes and not failures:
        return {test: result for test, result in report.results.items() if result.has_unmuted_failure}
    return failures


def _unreported(run: CommandRun, failures: int) -> list[str]:
    """What else went wrong, by the command's own account, as clauses."""
    if not run.status and not failures:
        return []
    stops = (stop for script in run.scripts for stop in stops_in(script, failures=failures))
    return run.alarms or (list(dict.fromkeys(stops)) if failures and run.status else [])


def _tell_the_bot(report: JobReport, properties: Mapping[str, str]) -> Iterator[str]:
    """The reports are all that it will see of this run. Gives warnings."""
    known = {name: value for name, value in properties.items() if value}
    for source in report.sources if known else ():
        try:
            add_properties(source.path, known)
        except OSError as error:
            yield f"Cannot add {' or '.join(known)} to {source.path}: {error.strerror}."
