"""Runs a test command under the disabled list, and says whether its job may pass.

Whatever might hide a real failure keeps the gate shut.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from flakewarden.errors import ConfigError
from flakewarden.gate.failures import failures_in
from flakewarden.gate.forgiving import Forgiver
from flakewarden.gate.gated_command import GatedCommand
from flakewarden.gate.listings import Listing, ListUnavailable, load_listings
from flakewarden.gate.options import GateOptions
from flakewarden.gate.output import JobRecord, add_to_reports, write_output
from flakewarden.gate.problems import why_incomplete
from flakewarden.gate.repeats import GroupRepeater
from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.runners.driver import Launch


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
    with GatedCommand(options, Launch(options.command, environ), from_logs) as command:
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
) -> tuple[GateVerdict, JobRecord | None]:
    being_fixed = {listing.test for listing in listings if listing.being_fixed}
    disabled = [listing for listing in listings if listing.test not in being_fixed]
    skips = {listing.scoped: listing.url for listing in disabled if listing.skips}
    skip = command.within_reach(skips)
    forgiver = Forgiver(listings, options.repeat)
    muted = [listing.scoped for listing in disabled]
    run = command.run(skip=skip, muted=muted, status_for=forgiver.status_for if listings else None)
    forgiver.settle(command, run)

    verdict = _verdict_of(forgiver)
    if not run.out_of_reach:
        verdict.skipped = {test: skips[test] for test in skip}
    elif options.runner or not options.reports or (command.has_driver and (skip or verdict.forgiven)):
        verdict.warnings.append(
            f"Cannot reach the runner: {run.out_of_reach}. No test is skipped or retried."
        )

    record = _record_of(forgiver)
    if options.reports and not options.output:
        command.close()  # which puts back the first run's reports
        files = sorted(source.path for source in run.report.sources)
        verdict.warnings += add_to_reports(files, record, command.scope)
    return verdict, record if run.report.files else None


def _verdict_of(forgiver: Forgiver) -> GateVerdict:
    first, found, tries = forgiver.runs[0], forgiver.found, forgiver.tries
    verdict = GateVerdict(
        first.command.status,
        forgiven={first.unscoped(test): url for test, url in found.forgiven.items()},
        failed={first.unscoped(test): reason for test, reason in found.failed.items()},
        problems=forgiver.problems,
        warnings=list(first.report.warnings),
        repeated={first.unscoped(test): result for test, result in tries.results.items()},
    )
    if first.is_up_to_date:
        verdict.warnings.append("The command left its reports as they were, so no test is known to have run.")
    verdict.warnings += (f"Cannot run {test} again: the runner left it out." for test in tries.unreached)
    return verdict


def _record_of(forgiver: Forgiver) -> JobRecord:
    first, *later = forgiver.runs
    found, results = forgiver.found, first.results()
    untold: dict[TestId, Result] = {}
    for run in later:
        results = run.results() | results
        untold |= failures_in(run)
    untold |= forgiver.tries.results
    results |= untold
    results |= {test: replace(results[test], muted=True) for test in found.forgiven.keys() & results}
    runners = {runner for run in forgiver.runs for runner in run.report.runners}
    incomplete = why_incomplete(forgiver.runs[-1], has_failures=bool(found.forgiven or found.failed))
    return JobRecord(results, runners, incomplete, untold=untold.keys())


def _rerun_disabled(
    command: GatedCommand, listings: Sequence[Listing], options: GateOptions
) -> tuple[GateVerdict, JobRecord]:
    """Such a job is there to count failures, so it forgives them all. It fails only if it cannot count."""
    repeater = GroupRepeater(command, listings, options.repeat)
    repeater.repeat()
    tries = repeater.tries
    verdict = GateVerdict(0, repeated=tries.results, problems=tries.problems, warnings=repeater.warnings)
    results = dict(tries.results)
    for test, result in tries.results.items():
        listing = repeater.listing_of[test]
        if result.failures and listing.being_fixed:
            verdict.failed[test] = f"this pull request says that it fixes {listing.url}"
        elif result.failures:
            verdict.forgiven[test] = listing.url
            results[test] = replace(result, muted=True)
    if not options.output:
        verdict.warnings.append("No --output was given, so the bot will not see these repeats.")
    return verdict, JobRecord(results, repeater.runners)
