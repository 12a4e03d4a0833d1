"""Which reader a file is for."""

import re
from collections.abc import Callable, Iterator

from flakewarden.decoding import as_text
from flakewarden.reports import ctrf, gotest, jest, junit, nunit, playwright, testng, trx, xmlstream, xunit
from flakewarden.reports.files import File
from flakewarden.reports.limits import Unreadable
from flakewarden.runners.entries import Findings

Reader = Callable[[Iterator[str], Findings], None]

FORMATS = (
    "JUnit XML, TRX, CTRF, go test -json, "
    "or the own format of Jest, Vitest, Playwright, NUnit, xUnit.net or TestNG"
)

# A test that is in two formats has the name that the earlier one gives it.
READERS: tuple[Reader, ...] = (
    junit.read,
    trx.read,
    gotest.read,
    ctrf.read,
    jest.read,
    playwright.read,
    nunit.read,
    xunit.read,
    testng.read,
)
_XML_READERS: dict[str, Reader] = {
    "testsuites": junit.read,
    "testsuite": junit.read,
    "TestRun": trx.read,
    "test-run": nunit.read,
    "test-results": nunit.read,
    "assemblies": xunit.read,
    "testng-results": testng.read,
}
_XML_NAME = re.compile(r"(^|/)(?!\._)[^/]*\.(xml|trx)$", re.IGNORECASE)  # macOS adds a ._ twin to each file
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)$", re.IGNORECASE)


def reader_for(file: File) -> Reader | None:
    """None if the file is no report. One that may hold results that we cannot read is `Unreadable`."""
    head, named_xml = as_text(file.head), bool(_XML_NAME.search(file.name))
    if root := xmlstream.root_of(head, named_xml=named_xml):
        return _XML_READERS.get(root)
    if gotest.recognises(head):
        return gotest.read
    if jest.recognises(head):
        return jest.read
    if playwright.recognises(head):
        return playwright.read
    if ctrf.recognises(head):
        return ctrf.read
    # A killed runner leaves such files, and its tests are then unaccounted for.
    if not head.strip() and (file.named or named_xml or _JSON_NAME.search(file.name)):
        raise Unreadable("is empty")
    if named_xml:
        raise Unreadable("is not XML, or is cut before its first element")
    return None
