"""What tests did in one job, as its reports tell it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from itertools import repeat
from operator import add

from flakewarden.model.identity import Key, TestId

MAX_SHAPES = 20  # of one test in one job


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    FLAKY = "flaky"
    SKIPPED = "skipped"


class Doubt(StrEnum):
    """Why a failure says nothing of the test itself, and so is never a flake."""

    SHARED_TITLE = "shared title"  # the name repeats, and the repeats are not known to be retries
    PSEUDO_TEST = "pseudo-test"  # a collection error, a hook, `TestMain`, no name
    PARENT = "parent"  # one of its subtests failed


@dataclass(frozen=True, slots=True)
class Result:
    """One test in one job. The counts are of attempts, muted ones too."""

    passes: int = 0
    failures: int = 0
    skips: int = 0
    muted: bool = False
    doubt: Doubt | None = None
    crashed: bool = False  # it crashed or hung, and took its process down with it
    message: str = ""  # the first failure: its message, then its trace
    file: str = ""
    node_id: str = ""
    shape: str = ""  # the `shape_id` of the first failure; empty if it is unknown
    later_shapes: tuple[str, ...] = ()  # of its other failures in the job, where they differ
    runner: str = field(default="", compare=False)  # by name, if it failed and its report tells
    cause: str = ""  # of its flake, from our plugin's search: a sentence, and on the next line a command

    @property
    def shapes(self) -> tuple[str, ...]:
        """Every way in which it failed. A job is let off only if each of them is forgiven."""
        return (self.shape, *self.later_shapes) if self.failures else ()

    def with_shapes(self, shapes: Iterable[str]) -> "Result":
        """Given one for each failure, in order. Past a limit, the rest count as one that is unknown."""
        first, *later = list(dict.fromkeys(shapes)) or [""]
        if len(later) >= MAX_SHAPES:
            later[MAX_SHAPES - 1 :] = [""]
        return replace(self, shape=first, later_shapes=tuple(later))

    def fails_unlike(self, known: Collection[str]) -> bool:
        """Whether a try failed with none of these shapes. One whose shape is unknown may be any of them."""
        return any(shape and shape not in known for shape in self.shapes)

    @property
    def outcome(self) -> Outcome:
        if not self.failures:
            return Outcome.PASSED if self.passes else Outcome.SKIPPED
        if self.passes and self.doubt in (None, Doubt.PARENT):
            return Outcome.FLAKY
        return Outcome.FAILED

    @property
    def has_unmuted_failure(self) -> bool:
        return bool(self.failures) and not self.muted

    @property
    def fails_job(self) -> bool:
        """It failed, and neither a retry nor a mute let it off."""
        return self.has_unmuted_failure and self.outcome is not Outcome.FLAKY


def without_parents(failures: Mapping[TestId, Result]) -> dict[TestId, Result]:
    """A subtest that failed for good speaks for the tests around it."""
    parents = {
        (test.suite, test.name[:index])
        for test, result in failures.items()
        if result.fails_job or not result.passes
        for index, character in enumerate(test.name)
        if character == "/"
    }
    return {
        test: result
        for test, result in failures.items()
        if not (result.doubt is Doubt.PARENT and (test.suite, test.name) in parents)
    }


def add_up(entries: Sequence[Result], *, one_test: bool) -> Result:
    """Join the entries of one name. `one_test` says that they are known to be attempts of a single test."""
    if len(entries) == 1:
        return entries[0]
    doubts = {entry.doubt for entry in entries}
    # A skipped namesake casts no doubt: shards often skip the tests that another one runs.
    if not one_test and sum(bool(entry.passes or entry.failures) for entry in entries) > 1:
        doubts.add(Doubt.SHARED_TITLE)
    total = Result(
        passes=sum(entry.passes for entry in entries),
        failures=sum(entry.failures for entry in entries),
        skips=sum(entry.skips for entry in entries),
        muted=any(entry.muted for entry in entries) and all(e.muted for e in entries if e.failures),
        doubt=next(
            (doubt for doubt in (Doubt.PSEUDO_TEST, Doubt.SHARED_TITLE, Doubt.PARENT) if doubt in doubts),
            None,
        ),
        crashed=any(entry.crashed for entry in entries),
        message=next((entry.message for entry in entries if entry.message), ""),
        file=next((entry.file for entry in entries if entry.file), ""),
        runner=next((entry.runner for entry in entries if entry.runner), ""),
        cause=next((entry.cause for entry in entries if entry.cause), ""),
        node_id=next((entry.node_id for entry in entries if entry.node_id), ""),
    )
    # Retry plugins leave no text for earlier tries, and that must not hide the shape of the last.
    told = [entry for entry in entries if entry.message or entry.shape or not one_test]
    return total.with_shapes(shape for entry in told for shape in entry.shapes) if total.failures else total


@dataclass
class Report:
    """All the report files of one job. A test is in just one of `passed`, `skipped` and `results`."""

    # One clean pass or one skip, as plain tuples in the files' order: nearly every test is here.
    passed: list[Key] = field(default_factory=list)
    skipped: list[Key] = field(default_factory=list)
    results: dict[TestId, Result] = field(default_factory=dict)

    # That of all its tests, whose keys then have none. Where they differ, each key has its own.
    scope: str = ""

    # What the reports say of their job.
    platforms: set[str] = field(default_factory=set)
    rerun_disabled: bool = False
    job_ids: set[int] = field(default_factory=set)

    tested_at: datetime | None = None  # the date of the last suite that failed, or else of the last
    files: int = 0  # those that were reports
    digest: bytes = b""  # of their bytes, whatever their names and order
    incomplete: bool = False  # a file was cut, damaged or refused, or a crash may have stopped other tests
    warnings: list[str] = field(default_factory=list)

    def scoped(self, tests: Iterable[Key]) -> list[Key]:
        """Some of its tests, each with its scope."""
        return list(map(add, tests, repeat((self.scope,))) if self.scope else tests)

    @property
    def size(self) -> int:
        return len(self.passed) + len(self.skipped) + len(self.results)
