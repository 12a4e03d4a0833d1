import pytest

from flakewarden.model.platforms import PlatformRule, Platforms

PLATFORMS = Platforms([PlatformRule(name="rocm", match="rocm|mi[0-9]{3}"), PlatformRule(name="py3.1")])


@pytest.mark.parametrize(
    ("job", "platforms"),
    [
        ("linux-jammy-rocm-py3.10 / test (default, 1, 6, linux.rocm.gpu)", ("rocm", "linux")),
        ("ROCm6.1", ("rocm",)),
        ("test_mi300x", ("rocm",)),
        ("x86_64-apple-darwin", ("macos",)),
        ("win32", ("windows",)),
        ("unwind machine", ()),
        ("py3.1", ("py3.1",)),
        ("py3x1", ()),
    ],
)
def test_rules_match_words(job, platforms):
    assert PLATFORMS.of_job(job) == platforms


@pytest.mark.parametrize(
    "match",
    [
        "(?x) rocm | mi300",
        "(?x) rocm  # the software\n | mi300  # the card",
        "(?i)rocm|mi300",
        "(?is)rocm|mi300",
        "(?a)(?m)rocm|mi300",
        "(?x: rocm | mi300 )",
        r"rocm|mi3(0)\1",
    ],
)
def test_flags_comments_and_groups_work_in_a_match(match):
    platforms = Platforms([PlatformRule(name="amd", match=match)])
    jobs = ["test (ROCm)", "test (mi300)", "test (procmon)", "test (mi3000)"]
    assert [platforms.of_job(job) for job in jobs] == [("amd",), ("amd",), (), ()]


def test_runner_labels_count_only_where_the_name_says_nothing():
    assert PLATFORMS.of_job("test", ["ubuntu-latest"]) == ("linux",)
    assert PLATFORMS.of_job("cross-compile for windows", ["ubuntu-latest"]) == ("windows",)


def test_a_report_adds_the_platforms_that_have_a_rule():
    assert PLATFORMS.of_job("test (ubuntu)", reported=["ROCm", "unheard-of"]) == ("rocm", "linux")
