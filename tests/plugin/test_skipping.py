import pytest

from tests.plugin.project import ISSUES, entry

SOURCE = """
    import pytest
    from counter import count

    @pytest.fixture
    def costly():
        count("costly")

    def test_listed(costly): assert False
    def test_listed_too(): pass
    def test_on_gpu(): assert False
    def test_on_rocm(): pass
    def test_in_two_issues(): assert False

    @pytest.mark.parametrize("n", range(25))
    def test_all_parameters(n): assert False

    @pytest.mark.parametrize("text", ["a::b/c[0]", "other"])
    def test_one_parameter(text): pass

    class TestViews:
        def test_slice(self): assert False
        def test_listed(self): count("namesake")
"""


@pytest.fixture(scope="module")
def run(shared_project):
    shared_project.write("test_it.py", SOURCE)
    flag = shared_project.disable(
        entry("test_listed", issue=7),
        entry("test_on_gpu", platforms=["rocm", "GPU"]),
        entry("test_on_rocm", platforms=["rocm"]),
        entry("test_in_two_issues", "mute"),
        entry("test_in_two_issues", "skip"),
        entry("test_all_parameters"),
        entry("test_one_parameter[a::b/c[0]]"),
        entry("test_slice", suite="__main__.TestViews"),
        entry("test_long_gone"),
    )
    return shared_project.run(flag, "--flakewarden-platform=gpu", "-pno:flaky", plugins=None)


def test_a_listed_test_is_skipped_before_its_fixtures_with_the_link_as_reason(run, shared_project):
    assert run.status == 0
    assert run.suite.find("testcase/skipped").get("message") == f"disabled by flakewarden: {ISSUES}/7"
    assert shared_project.calls("costly") == 0


def test_an_entry_applies_only_on_its_platforms(run):
    assert "test_on_gpu" in run.skipped
    assert "test_on_rocm" in run.names - run.skipped


def test_a_similar_name_or_another_suite_is_not_covered(run, shared_project):
    assert "test_listed_too" in run.names - run.skipped
    assert shared_project.calls("namesake") == 1


def test_a_name_covers_all_its_parameters_unless_it_gives_one(run):
    assert {f"test_all_parameters[{n}]" for n in range(25)} <= run.skipped
    assert {name for name in run.skipped if "one_parameter" in name} == {"test_one_parameter[a::b/c[0]]"}


def test_main_stands_for_any_module(run):
    assert "test_slice" in run.skipped


def test_skip_wins_over_mute(run):
    assert "test_in_two_issues" in run.skipped


def test_clean_passes_and_plain_skips_add_nothing_to_the_report(run):
    assert run.suite.find("testcase/properties") is None


def test_the_summary_links_what_was_skipped_and_stays_short(run):
    assert f"30 skipped:\n  test_it.py::TestViews::test_slice  {ISSUES}/12\n" in run.output
    assert "and 10 more (-v lists them)" in run.output


def test_tests_are_matched_by_the_names_that_the_report_gives_them(project):
    project.write("unit/test_it.py", "def test_prefixed(): assert False\ndef test_bare(): pass")
    flag = project.disable(
        entry("test_prefixed", suite="api.unit.test_it"), entry("test_bare", suite="unit.test_it")
    )
    assert project.run(flag, "--junit-prefix=api").skipped == {"test_prefixed"}
