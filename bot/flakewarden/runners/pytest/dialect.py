"""pytest's JUnit XML, and what its retry plugins leave there."""

import re
from collections.abc import Mapping, Sequence

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result, add_up
from flakewarden.runners.alarms import LOW_COVERAGE, STOPPED_EARLY, Alarm
from flakewarden.runners.dialect import Dialect, Signs, only_failed
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings, Key

_PLUGIN_PROPERTY = "flakewarden.version"
_CRASHED_WORKER = re.compile(r"(failed on \w+ with \")?worker '\w+' crashed while running ")
_UNSEEN_FAILURE = Result(failures=1)
_MAX_TRIES = 10  # nobody retries more often; a longer series was repeated on purpose


class PytestDialect(Dialect):
    titles = ("pytest", "pytest tests")
    tools = ("pytest",)
    blank_entry_crash = "pytest was interrupted"
    alarms = (
        Alarm(r"! stopping after \d+ failures !", STOPPED_EARLY),
        Alarm(r"! session-timeout: ", "the run used up its time"),
        Alarm(r"FAIL Required test coverage of |Coverage failure: total of ", LOW_COVERAGE),
    )

    def wrote(self, signs: Signs) -> bool:
        return _PLUGIN_PROPERTY in signs.properties

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        """Retry plugins leave a bare entry for each failed attempt, which looks just like a pass."""
        findings.by_pytest = batch.may_be_rerun = True
        # Our plugin records attempts itself. A cut file may have lost the failure after bare entries.
        if _PLUGIN_PROPERTY in signs.properties or not signs.whole:
            return
        for key in _retried(batch, signs.attributes.get("tests", "")):
            *earlier, last = batch.repeats.pop(key)
            attempts = [_UNSEEN_FAILURE if entry is PASS else entry for entry in earlier]
            batch.tests[key] = add_up([*attempts, last], one_test=True)

    def never_ended(self, entry: Mapping[str, str], failure: Mapping[str, str]) -> bool:
        return _CRASHED_WORKER.match(failure.get("message", "")) is not None

    def project(self, signs: Signs) -> str:
        """The plugin knows no target, so it would not find its tests under one in the list."""
        return "" if _PLUGIN_PROPERTY in signs.properties else super().project(signs)

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test == ("pytest", "internal") or message.partition("\n")[0] == "collection failure"


def _retried(batch: Batch, declared_tests: str) -> list[Key]:
    if not batch.repeats:
        return []
    entries = len(batch.tests) + sum(len(series) - 1 for series in batch.repeats.values())
    if re.fullmatch(r"[0-9]{1,9}", declared_tests) and entries > int(declared_tests):
        return list(batch.repeats)  # those attempts are left out of the total
    if _repeats_everything(batch):
        return []
    # Subtests inflate the total, but a test that used up its tries still gives the plugin away.
    exhausted = [key for key, series in batch.repeats.items() if _is_bare_until_failure(series)]
    return list(batch.repeats) if any(len(batch.repeats[key]) > 2 for key in exhausted) else exhausted


def _repeats_everything(batch: Batch) -> bool:
    """As `--dist each`, `--keep-duplicates` and flake finders do."""
    ran = [key for key, first in batch.tests.items() if first is not SKIP]
    return len(ran) > 1 and len({len(batch.repeats.get(key, ())) for key in ran}) == 1


def _is_bare_until_failure(series: Sequence[Result]) -> bool:
    *earlier, last = series
    return len(series) <= _MAX_TRIES and all(entry is PASS for entry in earlier) and only_failed(last)
