"""Arguments that several commands take, and the process's `Warden`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flakewarden.errors import ConfigError

if TYPE_CHECKING:
    from flakewarden.context import Warden
    from flakewarden.reports import Source

Repo = Annotated[
    str | None,
    typer.Option("--repo", metavar="OWNER/NAME", help="Default: GITHUB_REPOSITORY, or the only one known."),
]
Test = Annotated[str, typer.Argument(help='"name (suite)", a pytest node id, or a name that has been seen.')]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Read and decide, but send GitHub no write.")]
ReportPaths = Annotated[list[Path], typer.Argument(help="Reports, logs, folders or zips, all of one job.")]


def sources_at(paths: Sequence[Path]) -> list["Source"]:
    from flakewarden.reports import Source

    if missing := [path for path in paths if not path.exists()]:
        raise ConfigError(f"{missing[0]} does not exist. Name a report file, a folder or a zip.")
    return [Source(path, str(path)) for path in paths]


@contextmanager
def open_warden() -> Iterator["Warden"]:
    from flakewarden.context import Warden

    with closing(Warden.from_environment()) as warden:
        yield warden
