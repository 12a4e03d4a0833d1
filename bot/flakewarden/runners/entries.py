"""What a reader finds in one file, before it is joined with the job's other files."""

from dataclasses import dataclass, field
from typing import Protocol

from flakewarden.model.identity import Key as Key
from flakewarden.model.results import Result, add_up
from flakewarden.runners.doubts import Doubts

# Nearly every entry is one of these two, so they are shared and told apart by identity.
PASS = Result(passes=1)
SKIP = Result(skips=1)

_MAX_DATE_CHARS = 100


class EntryBudget(Protocol):
    def spend_entry(self, key: Key) -> None:
        """Raises once the job has too many."""

    def spend_name(self, name: str) -> None:
        """Raises once the job's names are too long."""

    def afford(self, result: Result) -> Result:
        """With as much of its text as the job has room for."""


class Batch:
    """Entries that one runner wrote together: a JUnit suite, or a whole file of another format."""

    def __init__(self, budget: EntryBudget, dialect: Doubts) -> None:
        self.dialect = dialect
        self.tests: dict[Key, Result] = {}
        self.repeats: dict[Key, list[Result]] = {}  # every entry of each name that has several
        self.started = ""  # as the runner wrote it, if it dates each suite
        self.may_be_rerun = False  # its runner is one that is started again on the tests that failed
        self.is_final = False  # `gate` tried its tests again, and has counted their earlier entries in
        self.scope = ""  # of all its tests
        self._budget = budget

    def add(self, key: Key, entry: Result) -> None:
        self._budget.spend_entry(key)
        if entry is not PASS and entry is not SKIP:
            entry = self._budget.afford(entry)
        if key in self.tests:
            self.put(key, entry)
        else:  # nearly always, and spared a call
            self.tests[key] = entry

    def put(self, key: Key, entry: Result) -> None:
        """An entry that has been paid for."""
        if key in self.tests:
            self.repeats.setdefault(key, [self.tests[key]]).append(entry)
        else:
            self.tests[key] = entry

    def take_entries(self) -> list[tuple[Key, Result]]:
        """Empties the batch, for a dialect that puts them back under other names."""
        entries = [
            (key, entry) for key, first in self.tests.items() for entry in self.repeats.get(key, [first])
        ]
        self.tests.clear()
        self.repeats.clear()
        return entries

    def settle(self, *, one_test: bool) -> None:
        """Give each name that still repeats a single result."""
        for key, entries in self.repeats.items():
            self.tests[key] = add_up(entries, one_test=one_test)
        self.repeats.clear()


@dataclass
class Findings:
    """A reader fills this as it goes, so what precedes a cut is kept."""

    budget: EntryBudget
    batches: list[Batch] = field(default_factory=list)
    started: str = ""  # as the runner wrote it
    folder: str = ""  # where it was made, unless it says so itself
    crash: str = ""  # a sign that the run stopped early, as a clause
    succeeded: bool = False  # its runner is known to have exited with 0
    has_junit_copies: bool = False  # its runner writes each test into several JUnit reports too
    is_finely_timed: bool = False  # as in Provenance
    by_pytest: bool = False
    unretried: set[Key] = field(default_factory=set)  # as in JobReport
    cached_suites: set[str] = field(default_factory=set)  # the runner says that it only replayed them
    platforms: set[str] = field(default_factory=set)
    rerun_disabled: bool = False
    job_ids: set[int] = field(default_factory=set)

    def note_start(self, date: str) -> None:
        """The first that the file gives is kept."""
        self.started = self.started or date[:_MAX_DATE_CHARS]

    def new_batch(self, dialect: Doubts) -> Batch:
        self.batches.append(Batch(self.budget, dialect))
        return self.batches[-1]
