"""Results written as JUnit, which other tools can show and which is read back as it was."""

import re
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from flakewarden.model.identity import TestId
from flakewarden.model.results import Outcome, Result
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.text import storable
from flakewarden_shared.failures import headline

# Not a parser's work: real reports are often invalid XML, and every other byte must stay as it is.
_SUITE_START = re.compile(
    rb"""<!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z)
       | (?P<suite><testsuite(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+\s*+>)
         (?:\s*+<properties\s*+(?:/>|(?P<open>>)))?""",
    re.VERBOSE | re.DOTALL,
)
_JUNIT = re.compile(rb"[^<]{0,100}(?><\?.*?\?>\s*|<!--.*?-->\s*)*<testsuite", re.DOTALL)
HEAD_BYTES = 4096  # enough for `is_junit`


def as_junit(results: Mapping[TestId, Result], properties: Mapping[str, str]) -> bytes:
    """`properties` are the job's, without their prefix. Those that are empty are left out."""
    root = ET.Element("testsuites", name="flakewarden gate")
    root.extend(_suites(results, properties) or [_suite("", {}, properties)])
    ET.indent(root)
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True))


def is_junit(head: bytes) -> bool:
    return _JUNIT.match(head) is not None


def with_properties(junit: bytes, properties: Mapping[str, str]) -> bytes:
    """A runner's own report, in which each suite has those that the file lacked."""
    lacking = {
        name: value
        for name, value in properties.items()
        if f'name="flakewarden.{name}"'.encode() not in junit
    }
    added = b"".join(map(ET.tostring, _properties(lacking)))

    def extended(found: re.Match[bytes]) -> bytes:
        if not found["suite"]:
            return found[0]
        return found["suite"] + b"<properties>" + added + (b"" if found["open"] else b"</properties>")

    return _SUITE_START.sub(extended, junit) if added else junit


def with_final_results(junit: bytes, results: Mapping[TestId, Result], runner: str) -> bytes:
    """A runner's own report, and at its end some results that take the place of those in any of the job's."""
    before, closing_tag, rest = junit.rpartition(b"</testsuite")
    added = b"".join(map(ET.tostring, _suites(results, {"runner": runner, "final": "true"})))
    return before + added + closing_tag + rest if closing_tag else junit


def _suites(results: Mapping[TestId, Result], properties: Mapping[str, str]) -> list[ET.Element]:
    by_suite: defaultdict[tuple[str, str], dict[TestId, Result]] = defaultdict(dict)
    for test, result in results.items():
        by_suite[test.scope, test.suite][test] = result
    return [_suite(name, tests, {**properties, "scope": scope}) for (scope, name), tests in by_suite.items()]


def _suite(name: str, results: Mapping[TestId, Result], properties: Mapping[str, str]) -> ET.Element:
    failures = sum(result.fails_job for result in results.values())
    now = datetime.now(UTC).isoformat(timespec="seconds")
    suite = ET.Element(
        "testsuite", name=storable(name), tests=str(len(results)), failures=str(failures), timestamp=now
    )
    suite.append(_properties(properties))
    for test, result in results.items():
        _add_testcase(suite, test, result)
    return suite


def _add_testcase(suite: ET.Element, test: TestId, result: Result) -> None:
    testcase = _child(suite, "testcase", classname=test.suite, name=test.name)
    if result not in (PASS, SKIP):
        testcase.append(_properties(_test_properties(result)))
    if result.fails_job:
        _child(testcase, "failure", message=headline(result.message)).text = storable(result.message)
    elif result.outcome is Outcome.FAILED:
        _child(testcase, "skipped", message="It failed, and is muted.")
    elif result.outcome is Outcome.SKIPPED:
        _child(testcase, "skipped")


def _test_properties(result: Result) -> dict[str, str]:
    attempts = ["failed"] * result.failures + ["skipped"] * result.skips + ["passed"] * result.passes
    return {
        "attempts": ",".join(attempts),
        "muted": "true" if result.muted else "",
        "crashed": "true" if result.crashed else "",
        "doubt": result.doubt or "",
        "failure": result.message,
        "shapes": ",".join(shape or "unknown" for shape in result.shapes),
        "file": result.file,
        "nodeid": result.node_id,
    }


def _properties(properties: Mapping[str, str]) -> ET.Element:
    holder = ET.Element("properties")
    for name, value in properties.items():
        if value:
            _child(holder, "property", name=f"flakewarden.{name}", value=value)
    return holder


def _child(parent: ET.Element, tag: str, **attributes: str) -> ET.Element:
    return ET.SubElement(parent, tag, {name: storable(value) for name, value in attributes.items()})
