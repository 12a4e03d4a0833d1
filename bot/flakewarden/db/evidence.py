"""Chooses the tests that matter to a decision, and gives each one history under one name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import chain

from pyroaring import BitMap
from sqlalchemy import Connection

from flakewarden.db.catalog import Catalog, Numbered
from flakewarden.db.logs import load_logs
from flakewarden.db.new_ids import Family, with_ever_new_ids
from flakewarden.db.parameters import wholly_failed
from flakewarden.db.stored_timeline import StoredTimeline
from flakewarden.model.identity import Key, TestId
from flakewarden.model.policy import Policy
from flakewarden.rules.census import Census
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.logs import add_implied_passes, join_log_names
from flakewarden.rules.namesakes import tell_apart
from flakewarden.runners.javascript import is_script
from flakewarden_shared.matching import SCOPE_JOINT, bare_title, may_be_in, stem_of

_PROJECT = re.compile(r"^\[[^\]]*\] ")  # which a log of Playwright puts before a title


def load_evidence(
    connection: Connection,
    repository_id: int,
    catalog: Catalog,
    policy: Policy,
    *,
    since: datetime,
    window_start: datetime,
    listed: Collection[TestId],
    failing: bool,
) -> Evidence:
    """The jobs since `since`, for the tests that `listed` covers and, with `failing`, all that failed."""
    stored = StoredTimeline(connection, repository_id, policy, since)
    timeline = stored.timeline
    window = timeline.started_since(window_start) & timeline.usable
    census = Census(timeline, window & timeline.trunk, stored.held())

    # A failed hook bears on the other tests of its suite, so it is always wanted.
    failed_in = stored.failed_in if failing else stored.pseudo_tests_in
    failed = dict(catalog.numbered(connection, failed_in(window & timeline.regular)))

    stems = {stem_of(failed[number][1]) for number in census.seen_once & BitMap(failed)}
    stems |= {stem_of(test.name) for test in listed}
    families = with_ever_new_ids(connection, catalog, stems, census, timeline, stored.held())
    fleeting = BitMap.union(BitMap(), *(family.fleeting for family in families.values()))

    covered = catalog.covered(connection, listed, policy.tests.matching, among=census.present - fleeting)
    related = _with_namesakes(connection, catalog, [*failed.values(), *covered.values(), *listed])
    tests = {number: TestId(*test) for number, test in related if number not in fleeting}
    by_number = stored.histories(BitMap(tests), only_rows=fleeting & stored.tests_with_rows())
    histories = _by_name(by_number, tests, families)

    if logged := stored.read_from_logs():
        logs, failing_logs = load_logs(connection, repository_id, stored.span, logged, tests)
        add_implied_passes(histories, timeline, logs, failing_logs)
        join_log_names(histories, BitMap(logged.values()))
    return Evidence(
        timeline,
        tell_apart(histories, timeline),
        census.test_count,
        window_start=window_start,
        wholly_failed=wholly_failed(connection, catalog, failed, census.present),
    )


def _by_name(
    by_number: Mapping[int, History], tests: Mapping[int, TestId], families: Mapping[TestId, Family]
) -> dict[TestId, History]:
    """The ids that only one run had go by their test's name."""
    histories = {tests[number]: by_number[number] for number in sorted(tests)}
    loaded = BitMap(by_number)
    for test, family in families.items():
        failures = [by_number[number] for number in family.fleeting & loaded]
        histories[test] = History.of_all([histories.get(test, History()), family.history, *failures])
    return histories


def _with_namesakes(connection: Connection, catalog: Catalog, tests: Iterable[Key]) -> Numbered:
    """In any scope, and under any spelling that a log and a report may differ in."""
    suites_by_name = defaultdict(set)
    for suite, name, *scope in tests:
        suites_by_name[name].add(suite)
        if is_script(suite):
            title, project = bare_title((suite, name, *scope)), "".join(scope).rpartition(SCOPE_JOINT)[2]
            for spelling in (_PROJECT.sub("", name), f"[{project}] {title}"):
                suites_by_name[spelling].add(suite)
    candidates = catalog.called(connection, suites_by_name)
    if any(map(is_script, chain.from_iterable(suites_by_name.values()))):
        candidates = chain(candidates, catalog.tagged(connection))
    for number, test in candidates:
        suite, name, *_ = test
        suites = suites_by_name.get(name) or suites_by_name.get(bare_title(test), set())
        if suite in suites or any(
            may_be_in(other, test) or may_be_in(suite, (other, name)) for other in suites
        ):
            yield number, test
