"""A Rust test's output, as a failure."""

import re

from flakewarden.model.results import Result
from flakewarden.runners.text import failure

_PANIC = re.compile(r"^thread '[^'\n]*+' (?:\(\d++\) )?panicked at ", re.MULTILINE)


def failure_from(output: str) -> Result:
    """From the panic on, as in nextest's report."""
    panic = _PANIC.search(output)
    return failure("", output[panic.start() :] if panic else output)
