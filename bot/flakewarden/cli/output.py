"""All that commands print. Text is always plain: a test's name cannot style or steer a terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, TextIO

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, to standard output.")]

_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# GitHub's runner takes a line that starts with "::", or holds "##[", for a command.
_RUNNER_COMMAND = re.compile(r"(?m)^(\s*:)(?=:)|(#)(?=#\[)")
_UNBOUNDED = 10_000


def say(text: str = "") -> None:
    _write(text, sys.stdout)


def warn(text: str) -> None:
    _write(f"warning: {text}", sys.stderr)


def fail(text: str) -> None:
    _write(f"error: {text}", sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """At a terminal, cells wrap to its width. In a pipe, a row is one line."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(" ".join(_plain(cell, sys.stdout).split())) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _UNBOUNDED)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Gives a function of (done, total, label). It shows only at a terminal, and leaves nothing behind."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    text = TextColumn("{task.description}", markup=False)
    columns = (text, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total, label=label: bar.update(
            task, completed=done, total=total, description=label
        )


def _write(text: str, stream: TextIO) -> None:
    print(_plain(text, stream), file=stream, flush=True)


def _plain(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    text = _RUNNER_COMMAND.sub(r"\1\2 ", _CONTROLS.sub("", text))
    return text.encode(encoding, errors="backslashreplace").decode(encoding)
