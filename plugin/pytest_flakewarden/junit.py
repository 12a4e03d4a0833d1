"""Adds flakewarden's properties to the report that pytest writes for `--junitxml`.

This goes through pytest's private writer. The public ways fall short: suite properties are lost under xdist,
and a testcase's are fixed at its teardown, before it is known whether a retry will follow.
"""

from __future__ import annotations

import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from _pytest.junitxml import LogXML, _NodeReporter, bin_xml_escape

from pytest_flakewarden.options import Options
from pytest_flakewarden.record import RunRecord

VERSION = 1


class JUnitReport:
    def __init__(self, writer: LogXML, options: Options, scope: str) -> None:
        self._writer = writer
        self._options = options
        self._scope = scope
        self._testcases: dict[int, _NodeReporter] = {}

    def claim_testcase(self, position: int, report: pytest.TestReport) -> None:
        """Choose the testcase that `report` is about to close as the one to carry record `position`."""
        self._testcases[position] = self._writer.node_reporter(report)

    def add_suite_properties(self, properties: dict[str, str]) -> None:
        for name, value in properties.items():
            self._writer.add_global_property(f"flakewarden.{name}", value)

    def annotate(self, records: list[RunRecord], *, incomplete: str | None) -> None:
        self.add_suite_properties(self._suite_properties(incomplete))
        for position, testcase in self._testcases.items():
            _add_properties(testcase, self._test_properties(records[position]))

    def write_early(self, records: list[RunRecord], crash: pytest.TestReport) -> None:
        """For a process that will not live to the end of its session."""
        self._writer.pytest_runtest_logreport(crash)
        self.annotate(records, incomplete="a test's timeout ended the run")
        self._writer.pytest_sessionfinish()

    def _suite_properties(self, incomplete: str | None) -> dict[str, str]:
        properties = {
            "version": str(VERSION),
            "platforms": ",".join(self._options.platforms),
            "mode": "rerun-disabled" if self._options.rerun_disabled else "regular",
        }
        if self._scope:
            properties["scope"] = self._scope
        if incomplete:
            properties["incomplete"] = incomplete
        if self._options.job_id:
            properties["job_id"] = str(self._options.job_id)
        return properties

    def _test_properties(self, record: RunRecord) -> dict[str, str]:
        properties = {
            "attempts": ",".join(record.attempts),
            "nodeid": record.node_id,
            "file": Path(self._scope, record.node_id.partition("::")[0]).as_posix(),
        }
        if record.muted_failure and not record.real_failure:
            properties["muted"] = "true"
        if record.crashed:
            properties["crashed"] = "true"
        if record.cause:
            properties["cause"] = record.cause
        if record.failure:
            properties["failure"] = record.failure
            properties["shapes"] = ",".join(record.shapes)
        return properties


def _add_properties(testcase: _NodeReporter, properties: dict[str, str]) -> None:
    # Only a finalized testcase keeps its element, and one whose worker crashed is still open.
    testcase.finalize()
    element = testcase.to_xml()
    holder = element.find("properties")
    if holder is None:
        element.insert(0, holder := ET.Element("properties"))
    for name, value in properties.items():
        ET.SubElement(holder, "property", name=f"flakewarden.{name}", value=bin_xml_escape(value))
