"""The commands that read reports on this machine, and need neither GitHub nor a database."""

from collections import Counter
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from flakewarden.cli.output import JsonFlag, print_json, print_table, say, warn
from flakewarden.errors import ConfigError
from flakewarden.model.identity import TestId
from flakewarden.model.results import Outcome, Report, Result
from flakewarden.model.wording import counted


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


class Unparsed(TyperCommand):
    """Leaves every word to the command itself, `--` and `--help` too."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.args = args
        return []


def gate(context: typer.Context) -> None:
    """Run a test command, and succeed if only disabled tests failed."""
    from flakewarden.gate import cli

    cli.gate(context.args, program="flakewarden gate")
