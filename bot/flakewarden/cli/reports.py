"""The commands that read reports on this machine, and need neither GitHub nor a database."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from flakewarden.cli.options import ReportPaths, sources_at
from flakewarden.cli.output import JsonFlag, print_json, print_table, say, warn


def inspect(
    paths: ReportPaths,
    show_all: Annotated[bool, typer.Option("--all", help="List passed and skipped tests too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show how reports and logs are read. Stores nothing.

    Example: flakewarden inspect build/test-results
    """
    from flakewarden.reports import read_reports
    from flakewarden.views import report as view

    report = read_reports(sources_at(paths))
    if not report.files and not report.warnings:
        report.warnings.append(f"There is no test report in {', '.join(map(str, paths))}.")
    if as_json:
        print_json(view.as_json(report))
        return
    for warning in report.warnings:
        warn(warning)
    if rows := view.rows(report, show_all=show_all):
        print_table(view.COLUMNS, rows)
    say(view.totals(report))


class Unparsed(TyperCommand):
    """Leaves every word to the command itself, `--` and `--help` too."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.args = args
        return []


def gate(context: typer.Context) -> None:
    """Run a test command, and succeed if only disabled tests failed."""
    from flakewarden.gate import cli

    cli.gate(context.args, program="flakewarden gate")
