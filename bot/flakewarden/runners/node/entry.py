"""A test or a suite, as either reporter of `node --test` tells of it."""

from dataclasses import dataclass

from flakewarden.runners.printed import PrintedFailure


@dataclass(slots=True)
class NodeEntry:
    title: str
    failed: bool = False
    skipped: bool = False  # or marked as to do
    is_parent: bool = False
    error: PrintedFailure | None = None  # None if it failed only through its children
