"""Finds, in a failure's text, the error and the lines of the project's own code that led to it."""

from __future__ import annotations

import re
from itertools import dropwhile, filterfalse, takewhile
from typing import NamedTuple


class Trace(NamedTuple):
    error: list[str]  # the line that says what went wrong, and those after it
    sources: list[str]  # the failing lines, outermost first; empty if the runner prints none
    remarks: tuple[str, ...] = ()  # other lines, any of which may be the error

    def each_error(self) -> list[Trace]:
        """A test goes on after a soft assertion, and its clean-up may fail too."""
        starts = [0]
        has_ended = False
        for index, line in enumerate(self.error):
            if has_ended and _FURTHER_ERROR.match(line):
                starts.append(index)
            has_ended = bool(_END_OF_ERROR.match(line)) if line else has_ended
        errors = (self.error[start:end] for start, end in zip(starts, [*starts[1:], None]))
        return [self._replace(error=error) for error in errors]


_COLOUR = re.compile(r"(?:\x1b|␛|#x1B)\[[0-9;]*[A-Za-z]")
_COLOUR_REMAINS = re.compile(r"\[[0-9;]+m")  # Vitest's report drops only the escape character
_MAX_LINE = 1000
# Surefire puts one before a message of several lines, as AssertJ's are.
_BREAK_AFTER_TYPE = re.compile(r"^([a-z][\w.]*\.[A-Z][\w$]*): ?\r?\n\s*(?!\s|at )", re.MULTILINE)
# What these hold changes with the version of Python and of each library.
_LIBRARY = re.compile(r"(?:site|dist)-packages|lib(?:64)?[/\\](?:python|pypy)\d|(?:^|[/\\])Lib[/\\]|^<")

_PYTEST_ERROR = re.compile(r"E(?: {3}|$)")
_PYTEST_PLACE = re.compile(r"(?P<path>[^\s>].*?):\d+:(?: (?P<short>in )?\S*)?$")
_PYTEST_OUTPUT = re.compile(r"-+ Captured .* -+$")
_PYTHON_PLACE = re.compile(r'\s*File "(?P<path>.*)", line \d+')
_PYTHON_START = "Traceback (most recent call last):"
_GROUP_START = "Exception Group Traceback"
_GUTTER = re.compile(r"^ *\| ")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")

_PLAYWRIGHT_TITLE = re.compile(r"\s*(?:\d+\) )?(?:\[.*\] \u203a )?\S+:\d+:\d+ \u203a ")
_CODE_FRAME = re.compile(r"\s*(?:> *)?(?:\d+ |(?<=\s))\|")
_DUMPED_ERROR = re.compile(r"\s*\{ +stack: '(\w+:?)")
_NODE_CAUSE = re.compile(r"  cause: \[?")
_RUST_PANIC = re.compile(r"\s*thread '.*panicked at .*:$")
_GO_FAILED = re.compile(r" *\tError:\s|\s*panic: ")
_GO_LOGGED = re.compile(r"\s*[\w.-]+\.go:\d+:")
_TYPE = re.compile(r"^(?:Unknown )?[\w.$]+(?: \[\w+\])?: ")
FRAME = re.compile(r"\s*(?:at|\u276f) ")
_END_OF_ERROR = re.compile(r"\s*(?:at |Error Trace:|\.\.\. \d+ more)")
_FURTHER_ERROR = re.compile(r"\s*(?:\w*Error|Suppressed): ")
# Runners' own lines, which come before what the test said.
_PREAMBLE = re.compile(r"\s*($|Failed$|=== |--- FAIL|\w*\s*Trace:|● |FAIL |\[…\]$)")


def read_trace(text: str) -> Trace:
    text = _COLOUR.sub("", text).replace("&quot;", '"')  # Node's report escapes its quotes twice
    text = _BREAK_AFTER_TYPE.sub(r"\1: ", text)
    lines = [line[:_MAX_LINE].rstrip() for line in text.splitlines()]
    # Each style needs its sign, which is quicker to find than a look at each line.
    for sign, read in _STYLES.items():
        if sign in text and (trace := read(lines)):
            return trace
    return _plain(lines)


def _pytest(lines: list[str]) -> Trace | None:
    """Its long style marks a line with `>` and then names the file. Its short style names the file first."""
    if not any(map(_PYTEST_ERROR.match, lines)):
        return None
    lines = _last_exception(lines[: _index_of(_PYTEST_OUTPUT, lines)])
    error = [line[1:] for line in lines if _PYTEST_ERROR.match(line)]
    if not error:
        return None
    sources, marked = [], ""
    for line, following in zip(lines, [*lines[1:], ""]):
        if line.startswith(">   "):
            marked = marked or line[1:]
        elif not _PYTEST_ERROR.match(line) and (place := _PYTEST_PLACE.match(line)):
            source = following if place["short"] else marked
            if source.startswith(" ") and not _LIBRARY.search(place["path"]):
                sources.append(source)
            marked = ""
    return Trace(error, [*sources, marked] if marked else sources)


def _python(lines: list[str]) -> Trace | None:
    starts = [index for index, line in enumerate(lines) if line.lstrip() == _PYTHON_START]
    if not starts:
        return None
    indent = len(lines[starts[-1]]) - len(_PYTHON_START)
    lines = [line[indent:] for line in lines[starts[-1] + 1 :]]
    end = next((index for index, line in enumerate(lines) if line[:1] not in ("", " ", "[")), len(lines))
    sources = [
        following
        for line, following in zip(lines[:end], lines[1:end])
        if (place := _PYTHON_PLACE.match(line))
        and following.startswith("    ")
        and not _LIBRARY.search(place["path"])
    ]
    return Trace(lines[end:], sources)


def _exception_group(lines: list[str]) -> Trace | None:
    """A task group's own message is the same, whatever went wrong in it."""
    return _python([_GUTTER.sub("", line) for line in lines])


def _last_exception(lines: list[str]) -> list[str]:
    links = [index for index, line in enumerate(lines) if line.startswith(_CHAINED)]
    return lines[links[-1] :] if links else lines


def _playwright(lines: list[str]) -> Trace | None:
    title = _index_of(_PLAYWRIGHT_TITLE, lines)
    if title is None:
        return None
    first_try = takewhile(lambda line: not line.lstrip().startswith("Retry #"), lines[title + 1 :])
    return _plain(list(first_try))


def _node(lines: list[str]) -> Trace | None:
    """Its report wraps the test's error in one of its own. Its log is read without the type."""
    cause = _index_of(_NODE_CAUSE, lines)
    if cause is None or not any(map(FRAME.match, lines[cause:])):
        return None
    return _plain([_TYPE.sub("", _NODE_CAUSE.sub("", lines[cause])), *lines[cause + 1 :]])


def _go(lines: list[str]) -> Trace | None:
    """`t.Log` and `t.Error` look alike. So every line that the test logged counts."""
    logged = [line.strip() for line in lines if _GO_LOGGED.match(line)]
    if not logged:
        return None
    failed = _index_of(_GO_FAILED, lines)
    if failed is not None:  # testify and panics do say which line is the error
        return Trace([*lines[failed:], *logged], [])
    return Trace(logged[-1:], [], tuple(logged))


def _rust(lines: list[str]) -> Trace | None:
    panic = _index_of(_RUST_PANIC, lines)
    if panic is None:
        return None
    # nextest gives the heading as the message, and again in the text.
    return Trace([*filterfalse(_RUST_PANIC.match, lines[panic:]), lines[panic]], [])


def _plain(lines: list[str]) -> Trace:
    # JavaScript's source is left out: its reports print that for some tries, or for none.
    told = dropwhile(_PREAMBLE.match, lines)
    lines = [line for line in told if not ("|" in line and _CODE_FRAME.match(line))]
    if lines and FRAME.match(lines[0]):  # Jest's log leaves out an error that has no message
        return Trace(["Error", *lines], [])
    if dumped := _DUMPED_ERROR.match("".join(lines[:2])):  # and Vitest prints its fields
        return Trace([dumped[1], *filter(FRAME.match, lines)], [])
    return Trace(_without_summary(lines), [])


def _without_summary(lines: list[str]) -> list[str]:
    """A report often starts with the bare message, which its trace repeats after the error's type."""
    if len(lines) < 2:
        return lines
    summary = lines[0].strip()
    for index, line in enumerate(lines[1:], 1):
        if summary in line and _TYPE.sub("", line.strip()) == summary:
            return lines[index:]
    # Where a writer does not escape line breaks, XML joins the lines of the message into one.
    first = _COLOUR_REMAINS.sub("", _TYPE.sub("", lines[1].strip()))
    return lines[1:] if first and _COLOUR_REMAINS.sub("", summary).startswith(first) else lines


def _index_of(pattern: re.Pattern[str], lines: list[str]) -> int | None:
    return next((index for index, line in enumerate(lines) if pattern.match(line)), None)


_STYLES = {
    "E": _pytest,
    _GROUP_START: _exception_group,
    _PYTHON_START: _python,
    "\u203a": _playwright,
    "ERR_TEST_FAILURE": _node,
    ".go:": _go,
    "panicked at": _rust,
}
