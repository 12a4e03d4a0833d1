"""Every command. Each imports what it uses as it runs, so `--help` starts at once."""

from typing import Annotated

import typer

from flakewarden.cli import demo, disabling, evidence, jobs, reports, scan, service, setup, storage, syncing
from flakewarden.cli.output import say

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command()(scan.scan)
app.command()(demo.demo)
app.command()(syncing.sync)
app.command()(disabling.disable)
app.command()(disabling.enable)
app.command("list")(disabling.list_disabled)
app.command()(disabling.export)
app.command()(evidence.flaky)
app.command()(evidence.why)
app.command(cls=reports.Unparsed)(reports.gate)
app.command("plan-jobs")(jobs.plan_jobs)
app.command()(reports.inspect)
app.command()(storage.ingest)
app.add_typer(setup.app)
app.add_typer(service.app)
app.add_typer(storage.db, name="db")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"flakewarden {version('flakewarden')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Keep CI green without losing tests: find flaky ones, disable them, and let them back in once fixed.

    Example: flakewarden scan acme/widgets
    """
