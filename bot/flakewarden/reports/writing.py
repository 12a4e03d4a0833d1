"""Results as one JUnit report, which other tools can show and which is read back as it was."""

import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from flakewarden.model.identity import TestId
from flakewarden.model.results import Outcome, Result
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.text import storable
from flakewarden_shared.failures import headline


def as_junit(results: Mapping[TestId, Result], properties: Mapping[str, str]) -> bytes:
    """`properties` are the job's, without their prefix. Those that are empty are left out."""
    suites: defaultdict[tuple[str, str], dict[TestId, Result]] = defaultdict(dict)
    for test, result in results.items():
        suites[test.scope, test.suite][test] = result
    root = ET.Element("testsuites", name="flakewarden gate")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for (scope, name), tests in (suites or {("", ""): {}}).items():
        failures = sum(result.fails_job for result in tests.values())
        suite = _child(
            root, "testsuite", name=name, tests=str(len(tests)), failures=str(failures), timestamp=now
        )
        _add_properties(suite, {**properties, "scope": scope})
        for test, result in tests.items():
            _add_testcase(suite, test, result)
    ET.indent(root)
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True))


def _add_testcase(suite: ET.Element, test: TestId, result: Result) -> None:
    testcase = _child(suite, "testcase", classname=test.suite, name=test.name)
    if result not in (PASS, SKIP):
        _add_properties(testcase, _test_properties(result))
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


def _add_properties(parent: ET.Element, properties: Mapping[str, str]) -> None:
    holder = _child(parent, "properties")
    for name, value in properties.items():
        if value:
            _child(holder, "property", name=f"flakewarden.{name}", value=value)


def _child(parent: ET.Element, tag: str, **attributes: str) -> ET.Element:
    return ET.SubElement(parent, tag, {name: storable(value) for name, value in attributes.items()})
