"""What may have gone wrong in a run besides its failed tests. Any of it keeps the gate shut."""

from collections.abc import Iterator

from flakewarden.gate.command import CommandRun
from flakewarden.gate.failures import SortedFailures
from flakewarden.gate.runs import GatedRun
from flakewarden.gate.scripts import stops_in
from flakewarden.runners.alarms import LOW_COVERAGE

# From 124 up a status is not a runner's: it comes from `timeout`, from a shell, or from a signal.
_TEST_FAILURE_STATUSES = range(1, 124)
_PYTEST_FAILURE_STATUS = 1  # its others mean that it was interrupted or broke down


def problems_of(run: GatedRun, found: SortedFailures, failures: int) -> Iterator[str]:
    yield from _gaps(run)
    yield from (f"The command shows that {reason}." for reason in _unreported(run.command, failures))
    yield from _status_problems(run, found)


def why_incomplete(run: GatedRun, failures: int) -> str:
    """As the property `flakewarden.incomplete` tells it. Empty if the run was whole."""
    unreported = [reason for reason in _unreported(run.command, failures) if reason != LOW_COVERAGE]
    reasons = dict.fromkeys([*run.report.stops, *unreported])
    return "; ".join(reasons) or ("true" if run.report.incomplete else "")


def _gaps(run: GatedRun) -> Iterator[str]:
    if run.is_up_to_date:
        return
    report, written, failed = run.report, run.written, bool(run.command.status)
    if not written and not report.files:
        yield "The runner gave no report. If the command writes one, name it with --reports."
    missing = [] if report.files else list(written)
    if failed and len(written) > 1:  # in `a && b`, a forgiven failure in `a` keeps `b` from running
        missing = [it for it, sources in written.items() if report.sources.isdisjoint(sources)]
    if places := ", ".join(missing):
        yield f"The command wrote no report at {places}. Files from before it started do not count."
    if failed and report.foreign:
        yield (
            f"{report.foreign[0]} is in a format that is not read, and may hold other failures. "
            "If it only repeats another report, leave it out of --reports."
        )
    if report.files and report.incomplete:
        reason = f": {report.stops[0]}" if report.stops else ""
        yield f"The reports do not cover the whole run, so a failure may be missing{reason}."


def _unreported(run: CommandRun, failures: int) -> list[str]:
    """What else went wrong, by the command's own account, as clauses."""
    if not run.status and not failures:
        return []
    stops = (stop for script in run.scripts for stop in stops_in(script, failures=failures))
    return run.alarms or (list(dict.fromkeys(stops)) if failures and run.status else [])


def _status_problems(run: GatedRun, found: SortedFailures) -> Iterator[str]:
    if not (status := run.command.status):
        if run.hid_failures and not found.forgiven and not found.failed:
            yield "The runner says that a test failed, and the reports show none."
    elif status not in _TEST_FAILURE_STATUSES:
        yield f"The command was killed or could not run (status {status})."
    elif not found.failed and (run.hid_failures or not found.forgiven):
        yield f"The command exited with status {status}, and no failed test explains it."
    elif run.report.by_pytest and status != _PYTEST_FAILURE_STATUS:
        yield (
            f"From pytest, status {status} means that the run stopped early. "
            "If it comes from a wrapper such as make, put the gate inside that."
        )
