"""No runner's retry counts as a clean pass."""

import pytest

from flakewarden.reports import Source, read_reports
from tests.reports.build import FAILURE, SKIPPED, attempts, case, only_result, read, suite, zipped

FAILED, PASSED = suite(case("a", FAILURE), case("b")), suite(case("a"), case("b"))
TARGET_FAILED = suite(case("a", '<error message="exited with error code 1"/>'))


@pytest.mark.parametrize(
    "files",
    [
        {"t/test_attempts/attempt_1.xml": FAILED, "t/test.xml": PASSED},
        {"t/test_attempts/attempt_1.xml": TARGET_FAILED, "t/test.xml": PASSED},
        {
            "rspec.xml": suite(case("a", FAILURE), case("b"), name="rspec"),
            "rspec-2.xml": suite(case("a"), name="rspec"),
        },
        {"junit.xml": FAILED, "junit-rerun.xml": suite(case("a"))},
        {"flank.xml": suite(case("a", FAILURE, flaky="true"), case("b"))},
        {
            "r.xml": suite(
                case("a (unstable) (screenshots: /s/1.png)"), case("b"), name="TestCafe Tests: Chrome"
            )
        },
    ],
    ids=["bazel", "bazel-target", "rspec", "any-runner", "firebase", "testcafe"],
)
def test_a_retry_that_passed_is_a_flake(files):
    assert attempts(read(zipped(files))) == {"a": (1, 1, 0), "b": (1, 0, 0)}


def test_another_targets_pass_is_no_retry():
    assert (
        read(zipped({"t/test_attempts/attempt_1.xml": FAILED, "u/test.xml": PASSED}))
        .results["s", "a"]
        .fails_job
    )


def gradle(*cases):
    return suite("<properties/>", *cases, "<system-out/><system-err/>", name="s", hostname="h")


@pytest.mark.parametrize(
    "written",
    [gradle, lambda *cases: suite(*cases, hostname="h", timestamp="2026-03-07T10:36:56 UTC")],
    ids=["by gradle", "by testng"],
)
def test_testngs_retry_that_is_written_as_a_skip_is_no_clean_pass(written):
    report = read(written(case("a", SKIPPED), case("a"), case("b")))
    assert attempts(report) == {"a": (0, 0, 1), "b": (1, 0, 0)}


def test_gradles_retry_of_one_row_is_a_flake():
    assert only_result(read(gradle(case("[1] A"), case("[2] B", FAILURE), case("[2] B")))).outcome == "flaky"


@pytest.mark.parametrize(("succeeded", "outcome"), [(True, "flaky"), (False, "failed")])
def test_only_gradles_status_tells_a_repeated_method_from_two_methods(tmp_path, succeeded, outcome):
    (tmp_path / "r").write_text(gradle(case("[1] A"), case("[2] B", FAILURE), case("[1] A"), case("[2] B")))
    report = read_reports([Source(tmp_path / "r", "r")], succeeded=succeeded)
    assert report.results["s", "[2] B"].outcome == outcome


@pytest.mark.parametrize("browser", ["120_0_6099_109_(Linux_x86_64)", "131_0_0_0_(Linux_0_0_0)"])
def test_karmas_test_outlives_its_browsers_version(browser):
    report = read(suite(case("adds", classname=f"Chrome_Headless_{browser}.Cart")))
    assert report.passed == [("Chrome_Headless.Cart", "adds")]
