"""Small reports for tests to read."""

import io
import json
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

from flakewarden.reports import Source, read_reports

FAILURE = '<failure message="boom">trace</failure>'
SKIPPED = "<skipped/>"


def element(tag, *children, **attributes):
    pairs = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items())
    return f"<{tag}{pairs}>{''.join(children)}</{tag}>"


def case(name, *children, classname="s", **attributes):
    return element("testcase", *children, classname=classname, name=name, **attributes)


def suite(*children, name="suite", **attributes):
    return element("testsuite", *children, name=name, **attributes)


def properties(values):
    return element("properties", *(element("property", name=k, value=v) for k, v in values.items()))


def go_suite(*children, **attributes):
    return suite(properties({"go.version": "go1.24 linux/amd64"}), *children, **attributes)


def go_log(*events, package="p"):
    """Each event is an action, then optionally a test's name and its output."""
    records = (dict(zip(("Action", "Test", "Output"), event, strict=False)) for event in events)
    return "".join(json.dumps({**record, "Package": package}) + "\n" for record in records)


def ctrf(*tests):
    return json.dumps({"results": {"tool": {"name": "x"}, "summary": {"tests": len(tests)}, "tests": tests}})


def trx(*results, summary=""):
    """Every result whose testId is 1 belongs to the class Shop.Cart."""
    method = element("TestMethod", className="Shop.Cart, Shop, Version=1.0")
    definitions = element("TestDefinitions", element("UnitTest", method, id=1))
    return element("TestRun", element("Results", *results), definitions, summary)


def trx_result(name, outcome, *children):
    return element("UnitTestResult", *children, testId=1, testName=name, outcome=outcome)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)  # undated, so its bytes repeat
    return buffer.getvalue()


def read(*contents):
    """Read one job's files, which are called file1, file2 and so on."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"file{number}") for number in range(1, len(contents) + 1)]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_reports(Source(path, path.name) for path in paths)


def attempts(report):
    """By name: passes, failures, skips and, if there is one, the doubt."""
    found = {name: (1, 0, 0) for _, name in report.passed} | {name: (0, 0, 1) for _, name in report.skipped}
    for (_, name), result in report.results.items():
        found[name] = (result.passes, result.failures, result.skips, *filter(None, [result.doubt]))
    return found


def only_result(report):
    (result,) = report.results.values()
    return result
