"""Finds the tests whose parameter ids are new in every run. Each goes by its name without them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pyroaring import BitMap
from sqlalchemy import Connection

from flakewarden.db.catalog import Catalog
from flakewarden.model.identity import TestId
from flakewarden.rules.census import MIN_RUNS_WITH_NEW_IDS, Census, Held, has_ever_new_ids
from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline
from flakewarden_shared.matching import stem_of


@dataclass
class Family:
    """One test under all its parameter ids."""

    fleeting: BitMap = field(default_factory=BitMap)  # the numbers of the ids that only one run had
    lasting: BitMap = field(default_factory=BitMap)
    history: History = field(default_factory=History)  # the passes and skips of the fleeting ones
    runs: set[int] = field(default_factory=set)
    runs_with_new_ids: set[int] = field(default_factory=set)

    def meet(self, job: Held, run: int) -> None:
        for tests, positions in ((job.ran, self.history.passed), (job.skipped, self.history.skipped)):
            if tests.intersect(self.fleeting):
                positions.add(job.position)
                self.runs_with_new_ids.add(run)
            if tests.intersect(self.fleeting) or tests.intersect(self.lasting):
                self.runs.add(run)


def with_ever_new_ids(
    connection: Connection,
    catalog: Catalog,
    stems: Collection[str],
    census: Census,
    timeline: Timeline,
    jobs: Iterable[Held],
) -> dict[TestId, Family]:
    """Among the tests that are called one of `stems`."""
    seen_once = census.seen_once
    members = catalog.with_stems(connection, stems if seen_once else ()) & census.present
    if len(members & seen_once) < MIN_RUNS_WITH_NEW_IDS:
        return {}
    by_test: defaultdict[TestId, Family] = defaultdict(Family)
    for number, (suite, name, *scope) in catalog.numbered(connection, members):
        family = by_test[TestId(suite, stem_of(name), *scope)]
        (family.fleeting if number in seen_once else family.lasting).add(number)
    families = {
        test: family for test, family in by_test.items() if len(family.fleeting) >= MIN_RUNS_WITH_NEW_IDS
    }
    if not families:
        return {}
    for job in jobs:
        for family in families.values():
            family.meet(job, timeline.jobs[job.position].run.id)
    return {
        test: family
        for test, family in families.items()
        if has_ever_new_ids(len(family.runs_with_new_ids), len(family.runs))
    }
