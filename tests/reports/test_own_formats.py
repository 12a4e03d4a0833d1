"""The runners' own formats, archives other than zip, and one run that is told twice."""

import gzip
import io
import json
import tarfile

import pytest

from flakewarden.model.results import Doubt
from flakewarden.reports import Source, limits, read_reports
from tests.reports.build import FAILURE, SKIPPED, attempts, case, element, only_result, read, suite, zipped

FILE = "/home/runner/work/shop/shop/src/cart.test.js"
REPORT = suite(case("a"))


def js_test(title, status="passed", **more):
    return {"ancestorTitles": ["cart"], "title": title, "status": status, **more}


def js_report(*tests, by_jest=False, **about):
    file = {"assertionResults": tests, "name": FILE, **about}
    return json.dumps(
        {"numTotalTestSuites": 1, **({"openHandles": []} if by_jest else {}), "testResults": [file]}
    )


def playwright(**statuses):
    tries = [{"status": "failed", "error": {"message": "Error: late"}}, {"status": "passed"}]
    tests = [
        {"projectName": project, "status": status, "results": tries} for project, status in statuses.items()
    ]
    group = {"title": "cart", "specs": [{"title": "adds", "tests": tests}]}
    return json.dumps(
        {"config": {"rootDir": "/", "projects": []}, "suites": [{"title": "a.spec.ts", "suites": [group]}]}
    )


def ng_report(*methods):
    return element("testng-results", element("suite", element("test", element("class", *methods, name="s"))))


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


VITEST = js_report(js_test("adds", failureMessages=["Error: late"]), js_test("sums"))
JEST = js_report(js_test("adds", invocations=3, retryReasons=["Error: late"]), js_test("sums"), by_jest=True)


@pytest.mark.parametrize(("report", "name", "failures"), [(VITEST, "cart > adds", 1), (JEST, "cart adds", 2)])
def test_json_shows_a_retry_under_the_name_that_junit_gives(report, name, failures):
    [(test, result)] = read(report).results.items()
    assert test == ("src/cart.test.js", name)
    assert (result.passes, result.failures, result.message) == (1, failures, "Error: late")


def test_a_file_that_fails_with_no_failed_test_is_a_pseudo_test():
    assert only_result(read(js_report(js_test("a", "skipped"), status="failed"))).doubt is Doubt.PSEUDO_TEST


@pytest.mark.parametrize(("failed_groups", "entries"), [(2, 1), (3, 2)])
def test_vitests_count_of_failed_groups_gives_away_a_hook_beside_a_failed_test(failed_groups, entries):
    report = js_report(js_test("a", "failed"), status="failed").replace(
        "{", f'{{"numFailedTestSuites": {failed_groups},', 1
    )
    assert len(read(report).results) == entries


@pytest.mark.parametrize("reverse", [False, True])
def test_playwrights_keys_may_come_in_any_order(reverse):
    written = playwright(firefox="flaky", webkit="expected")
    reordered = json.loads(written, object_pairs_hook=lambda pairs: dict(sorted(pairs, reverse=reverse)))
    assert read(json.dumps(reordered)).results == read(written).results != {}


def test_gate_in_a_package_names_a_file_as_the_bot_does(tmp_path):
    (tmp_path / "r").write_text(JEST)
    assert read_reports([Source(tmp_path / "r", "r")], folder="src").results == read(JEST).results


def test_each_playwright_project_has_its_own_test():
    report = read(playwright(firefox="flaky", webkit="expected"))
    assert report.passed == [("a.spec.ts", "cart \u203a adds", "webkit")]
    assert (only_result(report).outcome, only_result(report).message) == ("flaky", "Error: late")


@pytest.mark.parametrize(
    ("own", "classname", "name"),
    [(VITEST, "cart.test.js", "cart > {}"), (JEST, "cart {}", "cart {}"), (JEST, "cart", "{}")],
)
def test_one_run_in_two_formats_counts_once_and_keeps_its_retry(own, classname, name):
    junit = suite(
        *(case(name.format(title), classname=classname.format(title)) for title in ("adds", "sums"))
    )
    report = read(own, junit)
    assert report.passed == [(classname.format("sums"), name.format("sums"))]
    assert (only_result(report).passes, only_result(report).outcome) == (1, "flaky")


def test_a_pass_in_one_format_hides_no_failure_in_another():
    report = read(js_report(js_test("a")), suite(case("cart > a", FAILURE, classname="src/cart.test.js")))
    assert only_result(report).fails_job


ERROR = element("failure", element("message", "no stock"), element("stack-trace", "at Add()"))


@pytest.mark.parametrize(
    "report",
    [
        element(
            "test-run",
            element("test-case", ERROR, name="Adds(1.5)", fullname="A.B.Adds(1.5)", result="Failed"),
        ),
        element("test-results", element("test-case", ERROR, name="A.B.Adds(1.5)", result="Failure")),
        element("assemblies", element("test", ERROR, name="A.B.Adds(1.5)", type="A.B", result="Fail")),
    ],
    ids=["nunit3", "nunit2", "xunit"],
)
def test_a_dotnet_failure_has_its_class_and_message(report):
    [(test, result)] = read(report).results.items()
    assert (test, result.message) == (("A.B", "Adds(1.5)"), "no stock\nat Add()")
    assert read(report[:-5]).incomplete


def test_testng_tells_a_retry_that_its_junit_copies_call_a_skip():
    own = ng_report(
        element("test-method", name="a", status="PASS"),
        element("test-method", name="a", status="SKIP", retried="true"),
    )
    copies = [suite(case("a", SKIPPED), case("a"), name=name) for name in ("one", "two")]
    assert attempts(read(own, *copies)) == {"a": (1, 1, 0)}


@pytest.mark.parametrize(
    ("content", "words"),
    [("<robot/>", "robot --xunit"), ("1..1\nok 1\n", "TAP"), ("<Site><Testing>", "CTest")],
)
def test_a_known_format_is_named_with_the_cure_unless_a_report_is_beside_it(content, words):
    alone = read(zipped({"out": content}))
    assert alone.incomplete
    assert words in alone.warnings[0]
    assert read(zipped({"out": content, "r.xml": REPORT})) == read(REPORT)


TAR = tarred({"./notes.txt": "x" * 5_000_000, "r.xml": REPORT})


@pytest.mark.parametrize(
    "content",
    [TAR, gzip.compress(REPORT.encode()), zipped({"all.tar.gz": gzip.compress(TAR)})],
    ids=["tar", "gzip", "nested"],
)
def test_tar_and_gzip_are_opened(content):
    assert read(content) == read(REPORT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tarred({"a": REPORT, "b": REPORT})[:1100], "cut or damaged tar"),
        (gzip.compress(TAR)[:-4], "cut or damaged gzip"),
        (tarred({"x" * 4_000_000: ""}), "a header in a tar"),
    ],
    ids=["header", "checksum", "name"],
)
def test_a_bad_archive_is_named(content, cause):
    report = read(content)
    assert report.incomplete
    assert cause in report.warnings[0]


def test_gzip_is_unpacked_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    assert "1 MiB unpacked" in read(gzip.compress(TAR)).warnings[0]


def test_a_playwright_timeout_keeps_the_second_error_that_says_what_it_waited_for():
    errors = [{"message": "Test timeout of 30000ms exceeded."}, {"message": "waiting for getByRole('link')"}]
    report = playwright(chromium="flaky").replace('"error":', f'"errors": {json.dumps(errors)}, "error":')
    assert only_result(read(report)).message == "\n\n".join(error["message"] for error in errors)
