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


def test_runner_labels_count_only_where_the_name_says_nothing():
    assert PLATFORMS.of_job("test", ["ubuntu-latest"]) == ("linux",)
    assert PLATFORMS.of_job("cross-compile for windows", ["ubuntu-latest"]) == ("windows",)


def test_a_report_adds_the_platforms_that_have_a_rule():
    assert PLATFORMS.of_job("test (ubuntu)", reported=["ROCm", "unheard-of"]) == ("rocm", "linux")
