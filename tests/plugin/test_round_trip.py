"""What the plugin writes is what the bot reads."""

import pytest

from tests.plugin.project import entry, muted

reports = pytest.importorskip("flakewarden.reports", reason="the plugin is installed without the bot")

SOURCE = """
    import pytest
    from counter import count

    @pytest.fixture
    def untidy():
        yield
        raise OSError

    def test_clean(): pass
    def test_skipped(): pass
    def test_muted(): assert count("muted") > 1, "too soon"
    def test_flaky(): assert count("flaky") > 1
    def test_broken(untidy): assert False
"""


def run_and_read(project, *arguments):
    project.write("test_it.py", SOURCE)
    flag = project.disable(entry("test_skipped"), *muted("test_muted"))
    project.run(flag, "--reruns=1", *arguments, plugins=["rerunfailures"])
    return reports.read_reports([reports.Source(project.root / "junit.xml", "junit.xml")])


def counts(report):
    return {test.name: (found.passes, found.failures, found.doubt) for test, found in report.results.items()}


def test_the_bot_sees_every_attempt_of_a_regular_job(project):
    report = run_and_read(project, "--flakewarden-platform=gpu", "--flakewarden-job-id=77")

    assert (report.passed, report.skipped) == ([("test_it", "test_clean")], [("test_it", "test_skipped")])
    assert counts(report) == {
        "test_muted": (0, 1, None),
        "test_flaky": (1, 1, None),
        "test_broken": (0, 2, None),
    }
    assert "gpu" in report.platforms
    assert (report.job_ids, report.rerun_disabled, report.warnings) == ({77}, False, [])
    result = report.results["test_it", "test_muted"]
    assert (result.muted, result.file, result.node_id) == (True, "test_it.py", "test_it.py::test_muted")
    assert result.message.startswith("AssertionError: too soon")


def test_the_bot_sees_every_repeat_of_a_rerun_disabled_job(project):
    report = run_and_read(project, "--flakewarden-rerun-disabled", "--flakewarden-repeat=4")

    assert report.rerun_disabled
    assert counts(report) == {"test_skipped": (4, 0, None), "test_muted": (3, 1, None)}
