"""The commands that read reports on this machine, and need neither GitHub nor a database."""

import os
from collections import Counter
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flakewarden.cli.output import JsonFlag, print_json, print_table, say, warn
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.identity import TestId
from flakewarden.model.results import Outcome, Report, Result
from flakewarden.model.wording import counted

if TYPE_CHECKING:
    from flakewarden.gate.verdict import GateVerdict


def inspect(
    paths: Annotated[list[Path], typer.Argument(help="Report files, folders or zips, all of one job.")],
    show_all: Annotated[bool, typer.Option("--all", help="List passed and skipped tests too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show how reports are read. Stores nothing.

    Example: flakewarden inspect build/test-results
    """
    from flakewarden.reports import Source, read_reports

    if missing := [path for path in paths if not path.exists()]:
        raise ConfigError(f"{missing[0]} does not exist. Name a report file, a folder or a zip.")
    report = read_reports(Source(path, str(path)) for path in paths)
    if not report.files and not report.warnings:
        report.warnings.append(f"There is no test report in {', '.join(map(str, paths))}.")
    results = _every_result(report)
    if as_json:
        tests = [
            _test_json(test.within(test.scope or report.scope), result) for test, result in results.items()
        ]
        print_json({"tests": tests, "warnings": report.warnings, "incomplete": report.incomplete})
        return
    for warning in report.warnings:
        warn(warning)
    rows = [
        [str(test), result.outcome.value, str(result.passes), str(result.failures), _note(result)]
        for test, result in results.items()
        if show_all or result.failures or result.doubt
    ]
    if rows:
        print_table(["Test", "Outcome", "Passes", "Failures", "Note"], rows)
    counts = Counter(result.outcome for result in results.values())
    totals = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome)
    say(f"{totals} in {counted(report.files, 'report')}.")


def _every_result(report: Report) -> dict[TestId, Result]:
    results = dict.fromkeys(starmap(TestId, report.passed), Result(passes=1))
    results |= dict.fromkeys(starmap(TestId, report.skipped), Result(skips=1))
    return dict(sorted((results | report.results).items()))


def _test_json(test: TestId, result: Result) -> dict[str, object]:
    return {
        **test.as_fields(),
        "outcome": result.outcome.value,
        "passes": result.passes,
        "failures": result.failures,
        "skips": result.skips,
        "muted": result.muted,
        "doubt": result.doubt,
    }


def _note(result: Result) -> str:
    return ", ".join(filter(None, [result.doubt, "muted" if result.muted else None]))


def gate(
    command: Annotated[list[str], typer.Argument(help="The test command, after --.")],
    reports: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file, folder or glob that the command writes. May be repeated."),
    ] = None,
    disabled_list: Annotated[
        str | None,
        typer.Option("--list", metavar="FILE|URL", envvar="FLAKEWARDEN_LIST", help="The disabled list."),
    ] = None,
    platform: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            envvar="FLAKEWARDEN_PLATFORM",
            help="A platform besides the operating system. May be repeated.",
        ),
    ] = None,
    runner: Annotated[
        str | None, typer.Option(metavar="NAME", help="If the command does not show it.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write one JUnit report, with every attempt.")] = None,
    rerun_disabled: Annotated[
        bool, typer.Option("--rerun-disabled", help="Run only disabled tests, many times.")
    ] = False,
    repeat: Annotated[int, typer.Option(help="How many times.")] = 50,
    job_id: Annotated[int | None, typer.Option(envvar="FLAKEWARDEN_JOB_ID", help="For the report.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a test command, and succeed if only disabled tests failed.

    Example: flakewarden gate --reports junit.xml --list disabled.json -- npm test
    """
    from flakewarden.gate.options import GateOptions
    from flakewarden.gate.verdict import run_gate

    options = GateOptions(
        command,
        reports=reports or (),
        disabled_list=disabled_list,
        platforms=[name.strip() for names in platform or () for name in names.split(",")],
        runner=runner,
        output=output,
        rerun_disabled=rerun_disabled,
        repeat=repeat,
        job_id=job_id,
        spare_stdout=as_json,
    )
    verdict = run_gate(options, os.environ)
    if as_json:
        print_json(_verdict_json(verdict))
    else:
        _print_verdict(verdict)
    if not verdict.passed:
        failures = (
            [f"{counted(len(verdict.failed), 'failure')} cannot be forgiven."] if verdict.failed else []
        )
        raise FlakewardenError(" ".join(failures + verdict.problems))


def _print_verdict(verdict: "GateVerdict") -> None:
    for warning in verdict.warnings:
        warn(warning)
    for test, url in verdict.forgiven.items():
        say(f"Forgiven: {test} {url}")
    for test, reason in verdict.failed.items():
        say(f"Failed: {test}: {reason}")
    if verdict.passed:
        say(f"The gate passes, with {counted(len(verdict.forgiven), 'failure')} forgiven.")


def _verdict_json(verdict: "GateVerdict") -> dict[str, object]:
    return {
        "passed": verdict.passed,
        "status": verdict.status,
        "forgiven": [{**test.as_fields(), "url": url} for test, url in verdict.forgiven.items()],
        "failed": [{**test.as_fields(), "reason": reason} for test, reason in verdict.failed.items()],
        "problems": verdict.problems,
        "warnings": verdict.warnings,
    }
