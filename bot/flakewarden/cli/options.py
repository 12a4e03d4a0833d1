"""Arguments that several commands take, and the process's `Warden`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from flakewarden.context import Warden

Repo = Annotated[
    str | None,
    typer.Option("--repo", metavar="OWNER/NAME", help="Default: GITHUB_REPOSITORY, or the only one known."),
]
Test = Annotated[str, typer.Argument(help='"name (suite)", a pytest node id, or a name that has been seen.')]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Read and decide, but send GitHub no write.")]


@contextmanager
def open_warden() -> Iterator["Warden"]:
    from flakewarden.context import Warden

    with closing(Warden.from_environment()) as warden:
        yield warden
