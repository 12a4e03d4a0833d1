"""A Rust test's output, as a failure's message."""

import re

from flakewarden.runners.text import failure_message

_PANIC = re.compile(r"^thread '[^'\n]*+' (?:\(\d++\) )?panicked at ", re.MULTILINE)


def panic_message(output: str) -> str:
    """From the panic on, as in nextest's report."""
    panic = _PANIC.search(output)
    return failure_message("", output[panic.start() :] if panic else output)
