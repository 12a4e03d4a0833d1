"""Runs a test command under the disabled list, and says whether its job may pass.

Whatever might hide a real failure keeps the gate shut.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from flakewarden.errors import ConfigError
from flakewarden.gate.command import CommandRun
from flakewarden.gate.failures import sort_failures
from flakewarden.gate.listings import Listing, ListUnavailable, load_listings, respelt
from flakewarden.gate.options import GateOptions
from flakewarden.gate.output import JobRecord, add_to_reports, write_output
from flakewarden.gate.repeats import Tries, repeat_listed, try_listed
from flakewarden.gate.runs import GatedCommand, GatedRun
from flakewarden.gate.scripts import repeats_tests, stops_in
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result
from flakewarden.reports import JobReport
from flakewarden.runners.alarms import LOW_COVERAGE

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
    skipped: dict[TestId, str] = field(default_factory=dict)  # the runner was told to, with the links
    repeated: dict[TestId, Result] = field(default_factory=dict)  # those that `gate` ran again

    @property
    def passed(self) -> bool:
        return not self.failed and not self.problems


def run_gate(options: GateOptions, environ: Mapping[str, str]) -> GateVerdict:
    if options.repeat < 1:
        raise ConfigError(f"--repeat is {options.repeat}. Use a whole number, 1 or more.")
    listings, warnings = _listings(options, environ)
    from_logs = {listing.scoped for listing in listings if listing.from_log}
    with GatedCommand(options, environ, from_logs) as command:
        job = _rerun_disabled if options.rerun_disabled else _regular
        verdict, record = job(command, listings, options)
    verdict.warnings[:0] = warnings
    verdict.problems += write_output(record, options)
    return verdict


def _listings(options: GateOptions, environ: Mapping[str, str]) -> tuple[list[Listing], list[str]]:
    """Gives also warnings."""
    if not options.disabled_list:
        if options.rerun_disabled:
            raise ConfigError("--rerun-disabled needs the disabled list. Add --list FILE|URL.")
        return [], ["No --list was given, so nothing is forgiven."]
    try:
        return load_listings(options.disabled_list, options.all_platforms, environ), []
    except ListUnavailable as error:
        if options.rerun_disabled:
            raise
        return [], [f"{error} Nothing is forgiven."]


def _regular(
    command: GatedCommand, listings: Sequence[Listing], options: GateOptions
) -> tuple[GateVerdict, JobRecord]:
    being_fixed = {listing.test for listing in listings if listing.being_fixed}
    disabled = [listing for listing in listings if listing.test not in being_fixed]
    skips = {listing.scoped: listing.url for listing in disabled if listing.skips}
    skip = command.within_reach(list(skips))
    run = command.run(skip=skip, muted=[listing.scoped for listing in disabled])
    report, status = run.report, run.command.status

    listings = [respelt(listing, report) for listing in listings]
    failures = _failures(report, run.command)
    unreported = _unreported(run.command, len(failures))
    failed_at_first = {run.scoped(test): result for test, result in failures.items()}
    tries = (
        Tries() if run.out_of_reach else try_listed(command, run, failed_at_first, listings, options.repeat)
    )

    results = run.results() | tries.results
    own_name = {test: test if test.scope != report.scope else test.within("") for test in tries.results}
    failures |= {own_name[test]: result for test, result in tries.results.items() if result.failures}
    retried = {own_name[test] for test in tries.results if test not in tries.unreached}
    found = sort_failures(failures, listings, report.scope or command.scope, retried)
    for test in map(run.scoped, found.forgiven):
        results[test] = replace(results[test], muted=True)

    verdict = GateVerdict(status, found.forgiven, found.failed, warnings=list(report.warnings))
    verdict.repeated = tries.results
    if not run.out_of_reach:
        verdict.skipped = {test: skips[test] for test in skip}
    elif options.runner or not options.reports or (command.has_driver and (skip or found.forgiven)):
        verdict.warnings.append(
            f"Cannot reach the runner: {run.out_of_reach}. No test is skipped or retried."
        )
    verdict.warnings += (f"Cannot run {test} again: the runner left it out." for test in tries.unreached)
    verdict.problems += _gaps(run)
    verdict.problems += (f"The command shows that {reason}." for reason in unreported)
    verdict.problems += _status_problems(run, verdict)

    stops = [*report.stops, *(reason for reason in unreported if reason != LOW_COVERAGE)]
    incomplete = "; ".join(dict.fromkeys(stops)) or ("true" if report.incomplete else "")
    record = JobRecord(results, report.runners, incomplete)
    if options.reports and not options.output:
        command.close()  # which puts back the first run's reports
        files = sorted(source.path for source in report.sources)
        verdict.warnings += add_to_reports(files, record, command.scope, tried=tries.results)
    return verdict, record


def _rerun_disabled(
    command: GatedCommand, listings: Sequence[Listing], options: GateOptions
) -> tuple[GateVerdict, JobRecord]:
    """Such a job is there to count failures, so it forgives them all. It fails only if it cannot count."""
    repeats = repeat_listed(command, listings, options.repeat)
    verdict = GateVerdict(0, repeated=repeats.results, problems=repeats.problems)
    results = dict(repeats.results)
    for test, result in repeats.results.items():
        listing = repeats.listings[test]
        if result.failures and listing.being_fixed:
            verdict.failed[test] = f"this pull request says that it fixes {listing.url}"
        elif result.failures:
            verdict.forgiven[test] = listing.url
            results[test] = replace(result, muted=True)
    if not options.output:
        verdict.warnings.append("No --output was given, so the bot will not see these repeats.")
    return verdict, JobRecord(results, repeats.runners)


def _gaps(run: GatedRun) -> Iterator[str]:
    report, written, failed = run.report, run.written, bool(run.command.status)
    if not written and not report.files:
        yield "The runner gave no report. If the command writes one, name it with --reports."
    missing = [] if report.files else list(written)
    if failed and len(written) > 1:  # in `a && b`, a forgiven failure in `a` keeps `b` from running
        missing = [it for it, sources in written.items() if report.sources.isdisjoint(sources)]
    if places := ", ".join(missing):
        yield f"The command wrote no report at {places}. Files from before it started do not count."
    if report.files and report.incomplete:
        reason = f": {report.stops[0]}" if report.stops else ""
        yield f"The reports do not cover the whole run, so a failure may be missing{reason}."


def _status_problems(run: GatedRun, verdict: GateVerdict) -> Iterator[str]:
    if not (status := verdict.status):
        if run.hid_failures and not verdict.forgiven and not verdict.failed:
            yield "The runner says that a test failed, and the reports show none."
        return
    if status not in _TEST_FAILURE_STATUSES:
        yield f"The command was killed or could not run (status {status})."
    elif not verdict.failed and (run.hid_failures or not verdict.forgiven):
        yield f"The command exited with status {status}, and no failed test explains it."
    elif run.report.by_pytest and status != _PYTEST_FAILURE_STATUS:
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
