"""Which jobs an issue names, and which issues a pull request closes."""

import json
from pathlib import Path

import pytest

from flakewarden_shared.fixes import read_fixes
from tests.pull_requests.build import covers

TITLES = Path(__file__).parents[3] / "shared" / "pytorch" / "job-list-titles.json"


@pytest.mark.parametrize(
    ("listed", "workflow", "job", "expected"),
    [
        ("Build / Test / unit", "Build / Test", "unit", True),
        ("Checks (fast) / lint", "Checks (fast)", "lint", True),
        ("`ci /  Lint`", "CI", "lint", True),
        ("ci / lint", "Deploy by @someone", "lint", True),
        ("CI / test (linux)", "CI", "test (linux shard 2)", True),
        ("CI / test shard 1", "CI", "test shard 2", False),
        ("CI / test (a / b)", "CI", "test (a / b, c)", True),
        ("CI / test (linux.dgx)", "CI", "test (linux.dgx.8)", False),
        ("CI / test (linux)", "CI", "test", False),
        ("CI / rocm / test", "CI", "rocm", False),
        ("CI / ", "CI", "test", False),
    ],
)
def test_a_job_is_named_as_people_mean_it(listed, workflow, job, expected):
    assert covers(listed, workflow, job) is expected


@pytest.mark.skipif(not TITLES.exists(), reason="PyTorch's titles are not here.")
def test_each_of_pytorchs_unstable_titles_covers_its_own_shards_and_no_other_titles():
    titles = json.loads(TITLES.read_bytes())["unstable"]
    for title in titles:
        workflow, _, name = title.partition(" / ")
        job = f"{name[:-1]}, 2, 6, linux.gpu)" if name.endswith(")") else f"{name} (default, 2, 6, linux.gpu)"
        assert [listed for listed in titles if covers(listed, workflow, job)] == [title]


def test_only_closing_words_for_this_repositorys_issues_count():
    text = "Fixes #1, closes acme/gadgets#2, resolves https://github.com/Acme/Widgets/issues/3. See #4."
    assert read_fixes("", text, "acme/widgets").issues == {1, 3}
