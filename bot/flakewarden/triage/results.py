"""What tests did in one job, as its reports tell it."""

from dataclasses import dataclass, field
from enum import StrEnum

from flakewarden.triage.identity import TestId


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
    message: str = ""  # the first failure: its message, then its trace
    file: str = ""
    node_id: str = ""

    @property
    def outcome(self) -> Outcome:
        if not self.failures:
            return Outcome.PASSED if self.passes else Outcome.SKIPPED
        if self.passes and self.doubt is not Doubt.SHARED_TITLE:
            return Outcome.FLAKY
        return Outcome.FAILED


@dataclass
class Report:
    """All the report files of one job. A test is in just one of `passed`, `skipped` and `results`."""

    # One clean pass or one skip, as plain tuples in the files' order: nearly every test is here.
    passed: list[tuple[str, str]] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    results: dict[TestId, Result] = field(default_factory=dict)

    # What the reports say of their job.
    platforms: set[str] = field(default_factory=set)
    rerun_disabled: bool = False
    job_ids: set[int] = field(default_factory=set)

    files: int = 0  # those that were reports
    incomplete: bool = False  # a file was cut, damaged or refused, or a crash may have stopped other tests
    warnings: list[str] = field(default_factory=list)
