"""One run that is told in two formats counts once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flakewarden.model.results import Doubt, Result
from flakewarden.runners.entries import Batch, Findings, Key
from flakewarden.runners.javascript import is_script

_BETWEEN_TITLES = re.compile(r" [>\u203a] ")
_MOST_COMPARED = 1000  # namesakes of one test
_Place = tuple[Batch, Key]
_Likeness = tuple[str, str]  # the last part of a suite, and a name


def drop_twins(formats: Sequence[Sequence[Findings]]) -> None:
    """Given the files of each format. A test keeps its name in the first, and the result that tells most.

    Entries that end differently are of two runs, so no failure is lost.
    """
    if len(formats) < 2:
        return
    earlier: list[Batch] = []
    for files in formats:
        index = _index(earlier)
        for findings in files:
            for batch in findings.batches:
                for key in list(batch.tests):
                    if findings.has_junit_copies:
                        _replace_copies(batch, key, index)
                    else:
                        _give_to_twin(batch, key, index)
        earlier += (batch for findings in files for batch in findings.batches if not batch.is_final)


def _index(batches: Sequence[Batch]) -> dict[_Likeness, list[_Place]]:
    index = defaultdict(list)
    for batch in reversed(batches):  # they are taken from the end
        for key in reversed(batch.tests):
            for likeness in set(_likenesses(key)):
                index[likeness].append((batch, key))
    return index


def _likeness(key: Key) -> _Likeness:
    suite, name = key[0].replace("\\", "/"), key[1].replace("\\", "/")
    if name == suite and is_script(suite):  # a file that failed outside its tests
        name = ""
    return suite.rpartition("/")[2], _BETWEEN_TITLES.sub(" ", name.removeprefix(f"{suite}."))


def _likenesses(key: Key) -> Iterator[_Likeness]:
    suite, name = key
    yield (own := _likeness(key))
    if not is_script(suite):
        # jest-junit names no file unless it is told to, and Surefire adds a row of data to a method's name.
        yield "", own[1] if suite == name else _BETWEEN_TITLES.sub(" ", f"{suite} {name}")
        yield own[0], name.partition("[")[0] + "[]"


def _give_to_twin(batch: Batch, key: Key, index: dict[_Likeness, list[_Place]]) -> None:
    own, likeness = batch.tests[key], _likeness(key)
    for places in (index.get(likeness, []), index.get(("", likeness[1]), [])):
        for position in reversed(range(len(places))[-_MOST_COMPARED:]):
            other, other_key = places[position]
            twin = other.tests.get(other_key)
            if twin is None or not _may_be_one(batch, key[0], other, other_key[0]):
                continue
            if twin.doubt is Doubt.SHARED_TITLE and own.doubt is None:
                if own.failures and not twin.failures:
                    continue
            elif _ending(own) == _ending(twin):
                del places[position]
                if own.failures > twin.failures:
                    other.tests[other_key] = replace(own, file=own.file or twin.file)
            else:
                continue
            del batch.tests[key]
            return


def _replace_copies(batch: Batch, key: Key, index: dict[_Likeness, list[_Place]]) -> None:
    """TestNG writes each test into two JUnit reports, and its build tool into a third."""
    own, (suite, name) = batch.tests[key], _likeness(key)
    for other, other_key in index.get((suite, name), []):
        copy = other.tests.get(other_key)
        if copy and other_key == key and (own.failures or not copy.failures):
            batch.scope = other.scope
            del other.tests[key]
    rows = [
        other.tests[row]
        for other, row in index.get((suite, f"{name}[]"), [])
        if row != key and row in other.tests
    ]
    if rows and (not own.failures or any(row.failures for row in rows)):
        del batch.tests[key]


def _may_be_one(batch: Batch, suite: str, other: Batch, other_suite: str) -> bool:
    """Formats start a file's path in different places, and only some know the folder of the run."""
    if batch.scope and not f":{other.scope}".endswith(f":{batch.scope}") and other.scope:
        return False
    if not (is_script(suite) and is_script(other_suite)):
        return is_script(suite) or suite == other_suite
    shorter, longer = sorted((f"/{path}".replace("\\", "/") for path in (suite, other_suite)), key=len)
    return longer.endswith(shorter)


def _ending(result: Result) -> tuple[bool, bool]:
    return bool(result.passes), bool(result.failures) and not result.passes
