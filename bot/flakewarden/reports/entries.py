"""What a reader finds in one file, before it is joined with the job's other files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from flakewarden.reports.limits import Budget
from flakewarden.triage.results import Doubt, Result

Key = tuple[str, str]  # suite and name; cheaper than a TestId

# Nearly every entry is one of these two, so they are shared and told apart by identity.
PASS = Result(passes=1)
SKIP = Result(skips=1)


def add_up(entries: Sequence[Result], *, one_test: bool) -> Result:
    """Join the entries of one name. `one_test` says that they are known to be attempts of a single test."""
    if len(entries) == 1:
        return entries[0]
    doubts = {entry.doubt for entry in entries}
    # A skipped namesake casts no doubt: shards often skip the tests that another one runs.
    if not one_test and sum(bool(entry.passes or entry.failures) for entry in entries) > 1:
        doubts.add(Doubt.SHARED_TITLE)
    return Result(
        passes=sum(entry.passes for entry in entries),
        failures=sum(entry.failures for entry in entries),
        skips=sum(entry.skips for entry in entries),
        muted=any(entry.muted for entry in entries) and all(e.muted for e in entries if e.failures),
        doubt=next((doubt for doubt in (Doubt.PSEUDO_TEST, Doubt.SHARED_TITLE) if doubt in doubts), None),
        message=next((entry.message for entry in entries if entry.message), ""),
        file=next((entry.file for entry in entries if entry.file), ""),
        node_id=next((entry.node_id for entry in entries if entry.node_id), ""),
    )


class Batch:
    """Entries that one runner wrote together: a JUnit suite, or a whole file of another format."""

    def __init__(self, budget: Budget) -> None:
        self.tests: dict[Key, Result] = {}
        self.repeats: dict[Key, list[Result]] = {}  # every entry of each name that has several
        self.may_be_rerun = False  # its runner is one that is started again on the tests that failed
        self._spend_entry = budget.spend_entry

    def add(self, key: Key, entry: Result) -> None:
        self._spend_entry()
        if key in self.tests:
            self.repeats.setdefault(key, [self.tests[key]]).append(entry)
        else:
            self.tests[key] = entry

    def settle(self, *, one_test: bool) -> None:
        """Give each name that still repeats a single result."""
        for key, entries in self.repeats.items():
            self.tests[key] = add_up(entries, one_test=one_test)
        self.repeats.clear()


@dataclass
class Findings:
    """A reader fills this as it goes, so what precedes a cut is kept."""

    budget: Budget
    batches: list[Batch] = field(default_factory=list)
    started: str = ""  # as the runner wrote it; only compared with its other files
    crash: str = ""  # a sign that the run stopped early, as a clause
    platforms: set[str] = field(default_factory=set)
    rerun_disabled: bool = False
    job_ids: set[int] = field(default_factory=set)

    def new_batch(self) -> Batch:
        self.batches.append(Batch(self.budget))
        return self.batches[-1]
