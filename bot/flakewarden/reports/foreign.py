"""Formats that we know and do not read, and how to have their tools write JUnit XML."""

import re
from typing import NamedTuple

from flakewarden.decoding import as_text
from flakewarden.reports import xmlstream
from flakewarden.reports.files import File
from flakewarden.reports.limits import Unreadable


class ForeignFormat(NamedTuple):
    tool: str
    option: str
    root: str = ""  # of its XML
    sign: str = ""  # a pattern for the start of the file
    stands_alone: bool = False  # it is seldom written beside JUnit XML, so its tests are in no other file
    may_be_log: bool = False  # of a runner whose logs we read

    def refusal(self) -> Unreadable:
        return Unreadable(
            f"is in {self.tool}'s own format, which is not read. For JUnit XML, use {self.option}"
        )


_MOCHA = "mocha --reporter xunit --reporter-option output=junit.xml"
_FORMATS = (
    ForeignFormat("Catch2", "--reporter junit", root="Catch", stands_alone=True),
    ForeignFormat("Catch2", "--reporter junit", root="Catch2TestRun", stands_alone=True),
    ForeignFormat("doctest", "--reporters=junit", root="doctest", stands_alone=True),
    ForeignFormat("Boost.Test", "--log_format=JUNIT", root="TestLog", stands_alone=True),
    ForeignFormat("CTest", "ctest --output-junit junit.xml", root="Site", sign=r".*<Testing>"),
    ForeignFormat("Robot Framework", "robot --xunit junit.xml", root="robot"),
    ForeignFormat("Qt Test", "-o junit.xml,junitxml", root="TestCase", sign=r".*<QtVersion>"),
    *(
        ForeignFormat(
            "Open Test Reporting", "--reports-dir, or the build tool's report", root, r".*opentest4j"
        )
        for root in ("events", "execution")
    ),
    ForeignFormat("Cucumber", "--format junit:junit.xml", sign=r'\s*\[\s*\{(?=.*"elements")(?=.*"keyword")'),
    ForeignFormat("Cucumber", "--format junit:junit.xml", sign=r'\{"meta":\s*\{[^\n]*"protocolVersion"'),
    ForeignFormat(
        "Dart", "tojunit, of the package junitreport", sign=r'\{"protocolVersion"[^\n]*"runnerVersion"'
    ),
    ForeignFormat("Mochawesome", _MOCHA, sign=r'\s*\{\s*"stats".*"testsRegistered"'),
    ForeignFormat("Mocha", _MOCHA, sign=r'\s*\{\s*"stats"(?=.*"passes")(?=.*"pending")'),
    ForeignFormat(
        "RSpec",
        "rspec --format RspecJunitFormatter --out junit.xml",
        sign=r'\s*\{(?=.*"examples")(?=.*"full_description")',
    ),
    ForeignFormat("pytest-json-report", "pytest --junitxml=junit.xml", sign=r'\s*\{\s*"created".*"exitcode"'),
    ForeignFormat("Allure", "the runner's own reporter", sign=r'\s*\{(?=.*"historyId")(?=.*"status")'),
    ForeignFormat(
        "TAP",
        "the runner's JUnit reporter, or tap-junit",
        sign=r"\s*(?:TAP version \d|1\.\.\d+\s+(?:ok|not ok|#)|(?:not )?ok 1\b)",
        may_be_log=True,
    ),
)


def foreign_format(file: File) -> ForeignFormat | None:
    head = as_text(file.head)
    root = xmlstream.root_of(head, named_xml=False) or ""
    return next(
        (known for known in _FORMATS if known.root == root and re.match(known.sign, head, re.DOTALL)), None
    )
