"""Finds the tests that have failed under every one of their parameters."""

from collections import Counter
from collections.abc import Mapping

from pyroaring import BitMap
from sqlalchemy import Connection

from flakewarden.db.catalog import Catalog
from flakewarden.model.identity import Key, TestId
from flakewarden_shared.matching import stem_of


def wholly_failed(
    connection: Connection, catalog: Catalog, failed: Mapping[int, Key], present: BitMap
) -> set[TestId]:
    """Each by its name without parameters. `failed` are some of the `present` tests, by number."""
    counts = Counter(map(_without_parameters, failed.values()))
    tests = {test for test, count in counts.items() if count > 1}
    others = (catalog.with_stems(connection, {test.name for test in tests}) & present) - BitMap(failed)
    return tests - {_without_parameters(test) for _, test in catalog.numbered(connection, others)}


def _without_parameters(test: Key) -> TestId:
    return TestId(test[0], stem_of(test[1]))
