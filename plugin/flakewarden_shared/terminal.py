"""Printing. Text is always plain: a test's name cannot style or steer a terminal."""

import json
import re
import sys
from typing import TextIO

_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# GitHub's runner takes a line that starts with "::", or holds "##[", for a command.
_RUNNER_COMMAND = re.compile(r"(?m)^(\s*:)(?=:)|(#)(?=#\[)")


def say(text: str = "") -> None:
    _write(text, sys.stdout)


def warn(text: str) -> None:
    _write(f"warning: {text}", sys.stderr)


def fail(text: str) -> None:
    _write(f"error: {text}", sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def _write(text: str, stream: TextIO) -> None:
    print(plain(text, stream), file=stream, flush=True)


def plain(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    text = _RUNNER_COMMAND.sub(r"\1\2 ", _CONTROLS.sub("", text))
    return text.encode(encoding, errors="backslashreplace").decode(encoding)
