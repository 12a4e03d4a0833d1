"""A Rust test's output, as a failure."""

import re

from flakewarden.model.results import Result
from flakewarden.runners.text import failure

_PANIC = re.compile(r"^thread '[^'\n]*+' (?:\(\d++\) )?panicked at ", re.MULTILINE)
_WITHOUT_PANIC = re.compile(r"^(?:Error: |note: test did not panic)", re.MULTILINE)
_KILLED = re.compile(r"^\(test (?:timed out|aborted with signal (\d++): (\w++))\)", re.MULTILINE)


def failure_from(output: str) -> Result:
    """From the last panic or the returned error on, as in nextest's report."""
    starts = [*_PANIC.finditer(output)] or [*_WITHOUT_PANIC.finditer(output)]
    if not starts and (killed := _KILLED.search(output)):
        if not killed[1]:  # the report has no text, and so no shape
            return Result(failures=1, message="test timed out")
        return failure(f"process aborted with signal {killed[1]} ({killed[2]})")
    return failure("", output[starts[-1].start() :] if starts else output)
