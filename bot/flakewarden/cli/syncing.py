"""`sync`."""

from pathlib import Path
from typing import Annotated

import typer

from flakewarden.cli.options import DryRun, open_warden
from flakewarden.cli.output import JsonFlag, fail, print_json, progress_bar, say, warn


def sync(
    repos: Annotated[
        list[str] | None,
        typer.Option(
            "--repo",
            metavar="OWNER/NAME",
            help="May be repeated. Default: GITHUB_REPOSITORY, else the policy's, else the App's.",
        ),
    ] = None,
    dry_run: DryRun = False,
    step_summary: Annotated[
        Path | None,
        typer.Option(
            envvar="GITHUB_STEP_SUMMARY", metavar="FILE", help="Add the summary to this file, as Markdown."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Pull new results, decide, and open, change or close issues.

    Example: flakewarden sync --repo acme/widgets --dry-run
    """
    from flakewarden import sync as syncing
    from flakewarden.views import summary
    from flakewarden.views.step_summary import as_markdown

    with open_warden() as warden:
        results = syncing.sync_in_turns(
            warden,
            warden.repositories.to_sync(repos or ()),
            dry_run=dry_run,
            showing_progress=lambda name: progress_bar(f"Reading the runs of {name}"),
        )
    for synced in results:
        if not as_json and synced.pulled:
            say(summary.as_text(synced))
    for message in dict.fromkeys(message for synced in results for message in summary.failures(synced)):
        fail(message)
    if step_summary:
        _append(step_summary, as_markdown(results))
    if as_json:
        print_json({"repositories": [summary.as_json(synced) for synced in results]})
    raise typer.Exit(max(synced.exit_status for synced in results))


def _append(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:  # the sync itself is done
        warn(f"The summary cannot be added to {path}: {error.strerror}. Check GITHUB_STEP_SUMMARY.")
