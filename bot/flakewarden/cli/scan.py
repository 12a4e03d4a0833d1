"""`scan`."""

import shutil
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from flakewarden.cli.output import JsonFlag, print_json, progress_bar, say
from flakewarden.errors import ConfigError

_MOST_DAYS = 400  # GitHub keeps no log longer
_INTERRUPTED = 130


def scan(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="Or the repository's address.")],
    days: Annotated[int, typer.Option(min=1, max=_MOST_DAYS, metavar="N", help="How far back to read.")] = 14,
    as_json: JsonFlag = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write it all as one web page.")
    ] = None,
) -> None:
    """Find what flakes in a repository's CI, and what that costs. It only reads.

    Example: flakewarden scan acme/widgets --html flakes.html
    """
    from flakewarden.context import Warden
    from flakewarden.scan import access
    from flakewarden.scan.result import scan_repository
    from flakewarden.views import scan as view

    if html and not html.parent.is_dir():
        raise ConfigError(f"There is no folder {html.parent}. Make it, or give --html another path.")
    configured = Warden.from_environment()
    (name,) = configured.repositories.named([access.repository_in(repository, configured.settings)])
    warden = configured.with_settings(access.with_fallbacks(configured.settings))
    with closing(warden), progress_bar(f"Opening {name}") as on_progress:
        if access.is_cached(configured.settings):
            access.prune_cache(warden, timedelta(days=days))
        found = scan_repository(warden, name, timedelta(days=days), on_progress)
    if as_json:
        print_json(view.as_json(found))
    else:
        say(view.as_text(found, shutil.get_terminal_size() if sys.stdout.isatty() else None, page=html))
    if html:
        from flakewarden.web.dashboard.rendering import single_page

        html.write_text(single_page("scan.html", view.for_page(found), view.lists(found)), encoding="utf-8")
    raise typer.Exit(_INTERRUPTED if found.progress.interrupted else 0)
