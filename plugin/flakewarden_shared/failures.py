"""Tells when two failures are the same but for their numbers, addresses, paths and random names.

`shape` is coarse and readable, for grouping the failures of many tests. `shape_id` is fine, and decides
what a guard forgives. Markers and lists hold its values, so a change to them is a change of format.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import dropwhile, filterfalse, takewhile

from flakewarden_shared.traces import FRAME, Trace, read_trace

_MAX_LINE = 300
_MAX_HEADING = 500
_BARE_GO_PLACE = re.compile(r"\s*[\w.-]+\.go:\d+:\s*")
# Runners' own lines, which come before what the test said.
_PREAMBLE = re.compile(r"\s*($|Failed$|=== |--- FAIL|Traceback \(most|\w*\s*Trace:)")
# These say only where a test failed, or which: Rust's, Playwright's and Jest's.
_HEADING = re.compile(r"\s*(?:thread '.*panicked at .*:$|(?:\d+\) |\[.*\] \u203a )*\S+:\d+:\d+ |● )")
_TESTIFY_ERROR = re.compile(r"\s*Error: {2,}\t(.*)")
_VARYING = re.compile(
    r"(?:[A-Za-z]:)?[\w.~:@%+-]*[/\\][^\s'\"),\]]*"  # a path or a URL
    r"|[\w-]+\.\w{1,5}:\d+"  # a file and a line
    r"|\b0x[0-9a-f]+|\b(?=[a-f-]*\d)[0-9a-f]{4,}(?:-[0-9a-f]+)*\b"  # an address, a hash or a UUID
    r"|[-+]?\d+(?:[.,:]\d+)*(?:e[-+]?\d+)?",
    re.IGNORECASE,
)
_REMEMBERED = 4096
_RECENT = 64  # whole messages, each of which is asked about several times running

_ID_DIGITS = 10
_MAX_ERRORS = 20
_PHASE = re.compile(r'^failed on (?:setup|teardown) with "(.*?)"?$')
_PACKAGE = re.compile(r"^(?:[a-z_]\w*\.)+(?=[A-Z])")
# Runners print these types in one place, and leave them out in another.
_PLAIN_TYPE = re.compile(
    r"^(?:(?:Unknown )?Error|AssertionError|AssertionFailedError|ComparisonFailure"
    r"|TestingLibraryElementError)(?: \[\w+\])?(?::\s*|$)"
)
_COMPARISON = re.compile(r"assert |AssertionError")
_VALUE = re.compile(r"""b?'[^']*'|b?"[^"]*"|<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)""")
_MAX_NESTING = 5
_SHOWS_OPERANDS = re.compile(r"assert |.* != ")
_FROM_FIRST_OPERAND = re.compile(r"""(?:\bb?['"]|['"<\[{]|[\w.]*\(|[-+]?\d).*""")
_RANDOM = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b0x[0-9a-f]+|\btmp\w{6,}"
    r"|\b(?=[a-z_]*\d+[a-z_]+\d)\w{6,}"  # letters and digits, mixed
    r"|(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{6,}(?![a-z0-9])",
    re.IGNORECASE,
)
# As a test raises it, as we store it, and as pytest's report spells it.
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1b\u2400-\u241b]|#x[01][0-9A-F]")
_MASKS = re.compile(r"…(?:[\s,-]*…)+")
_EXPECTED = re.compile(
    r"(?:\b(?:expected|want(?:ed)?|right)(?: \w+)? ?:|\bwant(?:ed)? |^expected (?=\[.*but found)|"
    r"^assert .* == |^expected .* to (?:be|(?:deeply |strictly )?equal) )"
    r"(.*?)(?:but was|but found|[,;] got| //|$)",
    re.IGNORECASE,
)
_EXPECTED_HINTS = ("expected", "want", "right", "assert ")  # it needs one, and they are far quicker to find
_STATES_BOTH = re.compile(r"expected .* to ")  # Chai's words. Not every report has the diff that follows
_DIFF_HEADING = re.compile(r"\s*- (?:Expected|Snapshot)")
_DIFF_OF_EXPECTED = re.compile(r"\s*- +(.*)")
_RELATION = re.compile(r"^(?:not )?to .*:\n.*", re.MULTILINE)  # AssertJ's, with the value under it
_LOCATOR = re.compile(r"\s*(?:Locator:|- waiting for) +(.*)")
_EXPECTED_WITHIN = 20  # lines of the error
_CONSTANT = re.compile(r"(?<![\w.:/-])\d{1,3}(?![\w.:/-])")
# Only a place, a test's name or an introduction: the next line has the message.
_LEADS_IN = re.compile(r"\W*|\S+::\S+|.*:")
# Where it failed, as far as no edit of another line changes that.
_SPOT = re.compile(
    r"\s*(?:at|\u276f) .*?\.[cm]?[jt]sx?:\d+:(\d+)"  # JavaScript's column, which is the matcher's
    r"|\s*thread '.*:\d+:(\d+):$"  # Rust's column
    r"|\s*at \S*?\.(?:lambda\$)?([^\W\d]+|<init>)(?:[\d$][\w$]*)?"  # the JVM's method
    r"\([\w$]+\.(?:java|kt|scala|groovy):"
)
_SAYS_NOTHING = re.compile(
    r"|…:?|false == true|true == false|expected: <null> but was.*|expected: not <null>"
    r"|Should be (?:true|false)|expect\S*\(\)"
    r"|expected \w+ to be (?:truthy|falsy|defined)|called `Option::unwrap\(\)` on a `None` value"
)
_BOOLEANS = ("true", "false", "<true>", "<false>")
_PLACE = re.compile(r"(?<![\w$-])([\w$-]+(?:\.\w+)?\.(?:java|kt|scala|groovy|go|rs|[cm]?[jt]sx?):\d+)")
_FRAMEWORK = re.compile(r"\bat (?:\S*/)?(?:org\.(?:junit|testng|opentest4j)|junit|java|jdk)\.|node_modules")


@lru_cache(_RECENT)
def headline(message: str) -> str:
    """The line that says what went wrong."""
    lines = message.splitlines()
    if lines and lines[0].startswith("Traceback (most"):
        lines = [line for line in lines if not line.startswith(" ")]
    told = (line for line in lines if not _PREAMBLE.match(line))
    first = next(told, "")
    if _HEADING.match(first[:_MAX_HEADING]):
        first = next((line for line in told if not _HEADING.match(line[:_MAX_HEADING])), first)
    elif _BARE_GO_PLACE.fullmatch(first):  # testify's, or that of a message that starts on a new line
        rest = list(told)
        first = _first_found(_TESTIFY_ERROR.match, rest) or next(iter(rest), first)
    return first.strip()[:_MAX_LINE]


def shape(message: str) -> str:
    return _shape_of(headline(message))


# Thousands of tests may be due at once, and each is asked for its cause several times.
@lru_cache(_REMEMBERED)
def _shape_of(line: str) -> str:
    return " ".join(_VARYING.sub("…", line).split())


def shape_id(failure_text: str) -> str:
    """A short hash of how a test failed, or "" if the text does not say."""
    trace = read_trace(failure_text)
    if not trace.error:
        return ""
    if trace.sources:
        parts = _with_source(trace)
    else:
        distinct = dict.fromkeys(tuple(_without_source(error)) for error in trace.each_error()[:_MAX_ERRORS])
        parts = [part for error in distinct for part in error]
    if not any(parts):
        parts = [trace.error[0].strip()]  # a bare type
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:_ID_DIGITS]


def _with_source(trace: Trace) -> list[str]:
    """The test's own line, and the one that raised. They say what was compared, so the values can go."""
    line = _first_line(trace)
    if _COMPARISON.match(trace.error[0].strip()):
        if _SHOWS_OPERANDS.match(line):  # which are cut short, at a place that depends on the verbosity
            line = _FROM_FIRST_OPERAND.sub("", line)
        for _ in range(_MAX_NESTING):
            line = _VALUE.sub("…", line)
    return [_masked(line), *(" ".join(trace.sources[end].split()) for end in (0, -1))]


def _without_source(trace: Trace) -> list[str]:
    """What an assertion expected stands in for its source. If it says nothing, only its place is left."""
    first = _first_line(trace)
    details = takewhile(lambda line: not FRAME.match(line), trace.error[1:_EXPECTED_WITHIN])
    line, expected = _masked(first), _expected([first] if _STATES_BOTH.match(first) else [first, *details])
    if _LEADS_IN.fullmatch(line):
        line = f"{line} {_masked(_second_line(trace))}".strip()
    if _SAYS_NOTHING.fullmatch(line) or expected.lower() in _BOOLEANS:
        return [line, _first_found(_PLACE.search, filterfalse(_FRAMEWORK.search, trace.error))]
    if trace.remarks:
        return sorted({f"{_masked(remark)} {_expected([remark])}" for remark in trace.remarks})
    spot = _first_found(_SPOT.match, filterfalse(_FRAMEWORK.search, trace.error))
    return [line, f"{expected} {spot}" if spot else expected]


def _expected(lines: list[str]) -> str:
    """Small numbers stay, as they are likely to stand in the source."""
    may_state = any(map("\n".join(lines).lower().__contains__, _EXPECTED_HINTS))
    stated = _first_found(_EXPECTED.search, lines) if may_state else ""
    diff = list(dropwhile(lambda line: not _DIFF_HEADING.match(line), lines))[1:]
    text = stated or " ".join(found[1] for found in map(_DIFF_OF_EXPECTED.match, diff) if found)
    if locator := _first_found(_LOCATOR.match, lines):
        text += f" {locator}"
    text += " ".join(_RELATION.findall("\n".join(lines)))
    return " ".join([_masked(text), *_CONSTANT.findall(text)])


def _first_line(trace: Trace) -> str:
    line = _PHASE.sub(r"\1", trace.error[0].strip())
    return _PLAIN_TYPE.sub("", _PACKAGE.sub("", line))


def _second_line(trace: Trace) -> str:
    """Of the message, which may have only one."""
    first = trace.error[0].strip()
    second = next((line for line in trace.error[1:] if line and line.strip() != first), "")
    return "" if FRAME.match(second) else second


def _first_found(find: Callable[[str], re.Match[str] | None], lines: Iterable[str]) -> str:
    return next((found[found.lastindex or 0] for found in map(find, lines) if found), "")


def _masked(line: str) -> str:
    line = _shape_of(_RANDOM.sub("0", _CONTROL.sub("", line)[:_MAX_LINE]))
    return _MASKS.sub("…", line)
