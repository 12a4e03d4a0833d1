"""The commands that work on the database alone: `ingest` and `db`."""

import os
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from flakewarden.cli.options import Repo, ReportPaths, open_warden, sources_at
from flakewarden.cli.output import JsonFlag, print_json, say, warn
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.wording import counted

db = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Look after the database.\n\nExample: flakewarden db upgrade",
)


def ingest(
    paths: ReportPaths,
    job: Annotated[str, typer.Option(metavar="NAME", help="The job's name, which gives its platforms.")],
    sha: Annotated[str, typer.Option("--sha", metavar="SHA", help="The commit that was tested.")],
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the CI job's or the checkout's, else trunk.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the job ended, in ISO 8601. Default: now.")
    ] = None,
    started_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When its run began. Default: its reports' first date.")
    ] = None,
    run: Annotated[str | None, typer.Option(metavar="ID", help="The run. Default: one of its own.")] = None,
    attempt: Annotated[int, typer.Option(help="Which attempt of that run.")] = 1,
    url: Annotated[str, typer.Option("--url", "--link", metavar="URL", help="A link to the job.")] = "",
    asked: Repo = None,
    as_json: JsonFlag = False,
) -> None:
    """Store reports from another CI system, or from anywhere. Needs no token.

    Example: flakewarden ingest junit.xml --job "test (linux)" --sha 4f2a9c1
    """
    from flakewarden.collect import ingest as ingesting
    from flakewarden.collect.branch import builds_pull_request, current_branch
    from flakewarden.context import LOCAL_REPOSITORY

    sources = sources_at(paths)
    upload = ingesting.Upload(
        job=job,
        sha=sha,
        branch=branch or current_branch(os.environ),
        at=_moment("--at", at),
        run=run,
        attempt=attempt,
        url=url,
        pull_request=builds_pull_request(os.environ),
        started_at=_moment("--started-at", started_at),
    )
    with open_warden() as warden:
        repo = warden.stored(warden.repositories.one(asked, default=LOCAL_REPOSITORY), create=True)
        ingested = ingesting.ingest(repo, sources, upload)
    report = ingested.report
    if as_json:
        counts = {"reports": report.files, "results": report.size, "warnings": report.warnings}
        print_json({"repository": repo.name, "stored": ingested.stored, **counts})
        return
    for warning in report.warnings:
        warn(warning)
    what = f"{counted(report.size, 'result')} from {counted(report.files, 'report')} in {repo.name}"
    if upload.branch and not branch:
        what += f", on {upload.branch}"
    say(f"Stored {what}." if ingested.stored else f"Already stored: {what}.")


@db.command()
def upgrade(as_json: JsonFlag = False) -> None:
    """Create the database, or migrate it. Every other command does this too, when it starts.

    Example: flakewarden db upgrade
    """
    from flakewarden.db.migrate import revision

    with open_warden() as warden:
        database, schema = str(warden.database), revision(warden.database)
    if as_json:
        print_json({"database": database, "schema": schema})
    else:
        say(f"The database {database} is up to date, at schema {schema}.")


@db.command()
def prune(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, but delete nothing.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete results older than storage.keep, but for those that open issues count on.

    `daemon` and `serve` do this daily.

    Example: flakewarden db prune --dry-run
    """
    from flakewarden.collect import prune as pruning

    with open_warden() as warden:
        results = list(pruning.prune(warden, dry_run=dry_run))
    pruned = [result for result in results if isinstance(result, pruning.Pruned)]
    if as_json:
        rows = [asdict(result) | {"before": f"{result.before:%Y-%m-%dT%H:%M:%SZ}"} for result in pruned]
        print_json({"dry_run": dry_run, "repositories": rows})
    elif pruned:
        verb = "would delete" if dry_run else "deleted"
        say("\n".join(f"{result.repository}: {verb} {result}." for result in pruned))
    elif not results:
        say("Nothing is stored.")
    if failed := [str(result) for result in results if isinstance(result, pruning.NotPruned)]:
        raise FlakewardenError("\n".join(failed))


@db.command()
def copy(
    target: Annotated[str, typer.Argument(help="An empty database's URL. PGPASSWORD may hold its password.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy the whole database into another, as from SQLite to PostgreSQL. The first is left as it is.

    Example: flakewarden db copy postgresql://flakewarden@localhost/flakewarden
    """
    from contextlib import closing

    from flakewarden.db.copy import copy_database
    from flakewarden.db.database import Database

    with open_warden() as warden, closing(Database(target, setting="TARGET")) as database:
        counts = copy_database(warden.database, database)
    if as_json:
        print_json({"database": str(database), "rows": counts})
    else:
        total = counted(sum(counts.values()), "row")
        say(f"Copied {total} to {database}. Point FLAKEWARDEN_DATABASE_URL at it.")


def _moment(option: str, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip()) if text else None
    except ValueError:
        raise ConfigError(
            f'{option} cannot be "{text}". Write a time such as 2026-01-05T09:00:00Z.'
        ) from None
