import tracemalloc
import zipfile

import pytest

from flakewarden.reports import Source, limits, read_reports
from tests.reports.build import FAILURE, attempts, case, ctrf, element, go_log, read, suite, trx, zipped

REPORT = suite(case("a"))


def test_a_zip_is_read_whatever_it_is_called_and_so_are_the_zips_in_it():
    report = read(zipped({"x/one.txt": REPORT, "inner.zip": zipped({"two.xml": suite(case("b"))})}))
    assert (set(attempts(report)), report.files, report.warnings) == ({"a", "b"}, 2, [])


def test_a_folder_is_read_to_the_bottom_without_following_a_link_back_up(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "one.xml").write_text(REPORT)
    (tmp_path / "deep" / "cut.xml").write_text("<testsuite><test")
    (tmp_path / "deep" / "up").symlink_to(tmp_path)
    report = read_reports([Source(tmp_path, "results")])
    assert report.passed == [("s", "a")]
    assert [warning.split()[0] for warning in report.warnings] == ["results/deep/cut.xml"]


def test_other_files_in_an_artifact_cost_nothing():
    others = {
        "coverage.xml": '<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "c.dtd"><coverage/>',
        "package.json": '{"name": "x", "tests": []}',
        "shot.png": b"\x89PNG\r\n\x1a\n\0\xff",
        "build.log": "",
        "fixtures.jar": zipped({"r.xml": suite(case("b", FAILURE))}),
        "__MACOSX/._r.xml": b"\0\5\x16\7",
    }
    assert read(zipped({"r.xml": REPORT, **others})) == read(REPORT)


def test_a_named_file_that_is_no_report_gets_a_warning():
    report = read("<coverage/>")
    assert (report.files, report.incomplete) == (0, False)
    assert report.warnings[0].startswith("file1 is not a test report")


def test_an_empty_xml_file_is_what_a_killed_runner_leaves():
    report = read(zipped({"r.xml": REPORT, "killed.xml": ""}))
    assert report.incomplete
    assert report.warnings[0].startswith("file1/killed.xml is empty")


def test_a_missing_file_stops_nothing_else(tmp_path):
    (tmp_path / "r").write_text(REPORT)
    report = read_reports([Source(tmp_path / "gone", "gone"), Source(tmp_path / "r", "r")])
    assert (report.passed, report.incomplete) == ([("s", "a")], True)


def test_the_digest_follows_the_reports_but_not_their_order_or_packing():
    other = suite(case("b"))
    assert read(REPORT, other).digest == read(zipped({"a": other, "b": REPORT})).digest != read(REPORT).digest


def test_the_same_file_twice_counts_once():
    assert read(REPORT, zipped({"a.xml": REPORT, "copy/a.xml": REPORT})) == read(REPORT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"r.xml": REPORT})[:-30], "is a cut or damaged zip"),
        (zipped({"r.xml": REPORT}, zipfile.ZIP_STORED).replace(b'"a"', b'"b"'), "is a cut or damaged zip"),
        (zipped({"r.xml": REPORT}, zipfile.ZIP_BZIP2), "other than deflate"),
    ],
    ids=["cut", "checksum", "bzip2"],
)
def test_a_zip_that_cannot_be_trusted_is_reported(content, cause):
    report = read(content)
    assert (report.passed, report.incomplete) == ([], True)
    assert cause in report.warnings[0]


def test_an_archive_chooses_no_path_on_disk(tmp_path):
    target = tmp_path / "escaped.xml"
    assert read(zipped({f"../../..{target}": REPORT})).passed == [("s", "a")]
    assert not target.exists()


def nested(content, depth):
    return nested(zipped({"inner.zip": content}), depth - 1) if depth else content


BIG = "x" * 2_500_000


@pytest.mark.parametrize(
    ("limit", "value", "content", "named"),
    [
        ("MAX_UNPACKED_BYTES", 2**20, zipped({"r.xml": suite(BIG)}), "1 MiB unpacked"),
        ("MAX_FILES", 2, zipped(dict.fromkeys("abc", REPORT)), "2 files"),
        ("MAX_ZIP_INDEX_BYTES", 0, zipped({"a": REPORT}), "a zip's index"),
        ("MAX_ZIP_DEPTH", 4, nested(REPORT, 5), "4 zips"),
        ("MAX_XML_DEPTH", 200, "<testsuite>" * 201, "200 XML elements"),
        ("MAX_XML_DEPTH", 200, "<TestRun>" * 201, "200 XML elements"),
        ("MAX_ENTRIES", 2, suite(*map(case, "abc")), "2 test entries"),
        ("MAX_ENTRIES", 2, go_log(*(("run", name) for name in "abc")), "2 test entries"),
        ("MAX_ITEM_BYTES", 2**20, suite(case(BIG)), "1 MiB for one XML tag"),
        ("MAX_ITEM_BYTES", 2**20, ctrf({"name": BIG}), "1 MiB for one test"),
        ("MAX_ITEM_BYTES", 2**20, go_log(("start",), ("output", "", BIG)), "1 MiB for one line"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_limit_that_is_passed_is_named(monkeypatch, limit, value, content, named):
    monkeypatch.setattr(limits, limit, value)
    report = read(content)
    assert report.incomplete
    assert "passes the limit" in report.warnings[0]
    assert named in report.warnings[0]


def test_warnings_cannot_pile_up():
    report = read(zipped({f"{number}.xml": "" for number in range(300)}))
    assert report.warnings[100:] == ["Only the first 100 warnings are shown."]


@pytest.mark.parametrize(
    "write",
    [
        lambda text: suite(case("a", element("system-out", f"<![CDATA[{text * 400}]]>"))),
        lambda text: suite(case("a", element("failure", text * 400))),
        lambda text: trx(element("StdOut", text * 400)),
        lambda text: ctrf(*({"name": str(n), "status": "passed", "stdout": [text]} for n in range(400))),
        lambda text: go_log(
            ("run", "TestA"), *[("output", "TestA", text)] * 400, ("fail", "TestA"), ("fail",)
        ),
    ],
    ids=["output", "trace", "trx", "ctrf", "go"],
)
def test_memory_stays_flat_under_40_megabytes_of_output(tmp_path, write):
    (tmp_path / "r").write_text(write("0123456789" * 10_000))
    tracemalloc.start()
    try:
        report = read_reports([Source(tmp_path / "r", "r")])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (report.files, report.warnings) == (1, [])
    assert peak < 15 * 2**20
