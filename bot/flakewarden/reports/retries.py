"""When a test that repeats in a later batch is a retry."""

import re
from collections.abc import Mapping

from flakewarden.model.results import Result
from flakewarden.runners.entries import Batch, Key

_AGAIN = re.compile(r"re-?(?:run|try|tries|tried)|attempt|again|failed|failures|(?<![a-z])lf(?![a-z])")
_RETRY = re.compile(r"(?<![a-z])re-?(?:run|try)(?![a-z])|(?:last|only)[-_]?fail")
_SERIAL = re.compile(r"[-_.]?\d+(?=(?:\.\w+)?$)")


def looks_like_rerun(batch: Batch, earlier: Mapping[Key, Result]) -> bool:
    """Whether a runner may have been started again on its failures, given these tests' earlier results.

    A second environment runs other tests too, and a second project starts with its own.
    """
    first = next(iter(batch.tests), ("", ""))
    return (
        first in earlier
        and earlier[first].failures > 0
        and not any(result.passes for result in earlier.values())
        and (_resumes(batch) or all(key in earlier or "/" in key[1] for key in batch.tests))  # a Go subtest
    )


def is_known_rerun(batch: Batch, file: str, first: Batch, first_file: str) -> bool:
    """pytest's names are relative to a folder, so another package's run may look just like a rerun."""
    if batch.scope or _resumes(batch):
        return True
    is_called_one = _lateness(file) > _lateness(first_file)
    is_next_in_series = _SERIAL.sub("", file) == _SERIAL.sub("", first_file)
    return is_called_one or (is_next_in_series and len(batch.tests) < len(first.tests))


def is_called_retry(file: str, first_file: str) -> bool:
    """As `junit-rerun.xml` is beside `junit.xml`, whatever the runner."""
    return len(_RETRY.findall(file.lower())) > len(_RETRY.findall(first_file.lower()))


def series_order(file: str) -> tuple[int, str, str]:
    """For files that bear one date: `rspec.xml`, then `rspec-2.xml`, then `rspec-retry.xml`."""
    return _lateness(file), file.rpartition(".")[0] or file, file


def _lateness(file: str) -> int:
    return len(_AGAIN.findall(file.lower()))


def _resumes(batch: Batch) -> bool:
    """PyTorch's harness, known by its bare class names, goes on from the failure to the tests after it."""
    suite = next(iter(batch.tests))[0]
    return suite[:1].isupper() and "." not in suite
