"""Bazel keeps a target's last attempt in `test.xml`, and those that failed before it in `test_attempts`."""

import re
from collections.abc import Mapping
from dataclasses import replace

from flakewarden.model.results import Result, add_up
from flakewarden.runners.bazel.dialect import TARGET_FAILED
from flakewarden.runners.entries import PASS, Findings

_ATTEMPT = re.compile(r"test_attempts[/\\]attempt_\d+\.xml$")


def fold_attempts(files: Mapping[str, Findings]) -> None:
    """Move the results of each earlier attempt to the last, given the files by name."""
    for name in sorted(files, reverse=True):
        last = files.get(_ATTEMPT.sub("test.xml", name))
        if last and last.batches and last is not files[name]:
            _fold(files[name], last)


def _fold(attempt: Findings, last: Findings) -> None:
    holders = {key: batch for batch in last.batches for key in batch.tests}
    last.unretried.update(key for key, batch in holders.items() if batch.tests[key].fails_job)
    has_passed = not last.unretried
    for batch in attempt.batches:
        for key, result in list(batch.tests.items()):
            if holder := holders.get(key):
                del batch.tests[key]
                later = holder.tests[key]
                if result.failures or later.failures:
                    earlier = _let_off(result) if has_passed else result
                    holder.tests[key] = add_up([earlier, later], one_test=True)
            elif has_passed and result.message.startswith(TARGET_FAILED):
                batch.tests[key] = add_up([_let_off(result), PASS], one_test=True)
    attempt.crash = ""  # the last attempt ran the whole target again


def _let_off(result: Result) -> Result:
    """A target that names no tests is itself the test that flaked."""
    if result.message.startswith(TARGET_FAILED):
        return replace(result, message=f"An attempt {result.message}")
    return result
