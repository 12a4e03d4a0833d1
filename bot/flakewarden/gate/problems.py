"""What may have gone wrong in a run besides its failed tests. Any of it keeps the gate shut."""

from collections.abc import Iterator

from flakewarden.gate.failures import failures_in
from flakewarden.gate.runs import GatedRun
from flakewarden.gate.scripts import has_later_step, runners_in, stops_in
from flakewarden.runners.alarms import LOW_COVERAGE

_PYTEST_FAILURE_STATUS = 1  # its others mean that it was interrupted or broke down


def problems_of(run: GatedRun) -> list[str]:
    problems = [*_gaps(run), *map(_as_sentence, _unreported(run))]
    if run.command.was_killed:
        problems.append(f"The command was killed or could not run (status {run.command.status}).")
    return problems


def script_problems(run: GatedRun) -> list[str]:
    """Why its failed tests may not be all that is behind a bad exit status."""
    report, status = run.report, run.command.status
    if not status or not report.files:
        return []
    problems = list(map(_as_sentence, _held_back(run))) if failures_in(run) else []
    if missing := [place for place, sources in run.written.items() if report.sources.isdisjoint(sources)]:
        problems.append(_no_report_at(missing))
    if report.by_pytest and status != _PYTEST_FAILURE_STATUS:
        problems.append(
            f"From pytest, status {status} means that the run stopped early. "
            "If it comes from a wrapper such as make, add --runner pytest."
        )
    return problems


def why_incomplete(run: GatedRun, *, has_failures: bool) -> str:
    """As the property `flakewarden.incomplete` tells it. Empty if the run was whole."""
    reasons = [*run.report.stops, *_unreported(run), *(_held_back(run) if has_failures else ())]
    told = dict.fromkeys(reason for reason in reasons if reason != LOW_COVERAGE)
    return "; ".join(told) or ("true" if run.report.incomplete else "")


def _gaps(run: GatedRun) -> Iterator[str]:
    report = run.report
    if not report.files and not run.is_up_to_date:
        unnamed = "The runner gave no report. If the command writes one, name it with --reports."
        yield _no_report_at(list(run.written)) if run.written else unnamed
    if run.command.status and report.foreign:
        yield (
            f"{report.foreign[0]} is in a format that is not read, and may hold other failures. "
            "If it only repeats another report, leave it out of --reports."
        )
    if report.files and report.incomplete:
        reason = f": {report.stops[0]}" if report.stops else ""
        yield f"The reports do not cover the whole run, so a failure may be missing{reason}."


def _unreported(run: GatedRun) -> list[str]:
    """What else went wrong in the runner, by the command's own account, as clauses."""
    command, failures = run.command, len(failures_in(run))
    if not (command.status and failures):
        return command.alarms if command.status or failures else []
    stops = (stop for script in command.scripts for stop in stops_in(script, failures=failures))
    return command.alarms or list(dict.fromkeys(stops))


def _held_back(run: GatedRun) -> Iterator[str]:
    """What a failed script is seen to have besides the tests in its reports, as clauses."""
    scripts = run.command.scripts if run.command.status else []
    if any(map(has_later_step, scripts)):
        yield "a step after the tests failed or did not run. Put only the tests under the gate"
    elif max(map(runners_in, scripts), default=0) > (len(run.written) or run.report.files):
        yield "another runner may have failed or not run. Give each its own gate, or its own --reports"


def _as_sentence(clause: str) -> str:
    return f"The command shows that {clause}."


def _no_report_at(places: list[str]) -> str:
    return f"The command wrote no report at {', '.join(places)}. Files from before it started do not count."
