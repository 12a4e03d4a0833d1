"""A project that uses PyTorch's bot switches with its issues and its harness unchanged."""

import json
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import pytest

from flakewarden.packaged import packaged
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import FAIL, PASS, RETRIED, junit, push

DAY = timedelta(days=1)
DATA = Path(__file__).parents[3] / "shared" / "pytorch"
BOT = "pytorch-bot[bot]"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="PyTorch's real lists are not beside this checkout")


@pytest.fixture(autouse=True)
def _conventions(bot):
    bot.policy((packaged("config") / "pytorch.toml").read_text())


def shard(number, report, *, rerun=False):
    runner = f"linux.rocm.gpu.gfx942.{number}{', rerun_disabled_tests' * rerun}"
    artifact = SandboxArtifact(
        f"test-reports-test-default-{number}-6-linux.rocm.gpu_{{job_id}}.zip", {"r.xml": report}
    )
    return SandboxJob(
        f"linux-jammy-rocm-py3.10 / test (default, {number}, 6, {runner})", artifacts=[artifact]
    )


@needs_data
def test_the_real_list_comes_back_equal_with_no_comment(bot, github, repo):
    published = json.loads((DATA / "disabled-tests-condensed.json").read_text())
    by_issue = defaultdict(dict)
    for test, (number, _, platforms) in published.items():
        by_issue[number][test] = ", ".join(platforms)
    expected = {}
    for tests in by_issue.values():
        (first, platforms), *others = tests.items()
        title, body = f"DISABLED {first}", f"Platforms: {platforms}\n\nThis test was disabled."
        if others:
            lines = "\n".join(f"{test}: {platforms}" for test, platforms in tests.items())
            title, body = "DISABLED MULTIPLE in a file", f"disable the following tests:\n```\n{lines}\n```"
        number = repo.open_issue(title, body, author=BOT, at=github.now() - 90 * DAY).number
        url = f"{github.web_url}/acme/widgets/issues/{number}"
        expected |= {test: [str(number), url, published[test][2]] for test in tests}

    assert len(expected) == 164
    assert bot("export", "--format", "pytorch-condensed").json == expected
    bot.sync()
    assert bot("export", "--format", "pytorch").json == {test: entry[1:] for test, entry in expected.items()}
    assert not any(issue.comments for issue in repo.issues.values())


@needs_data
def test_tests_that_it_misfiled_as_jobs_are_listed_as_tests(bot, repo):
    titles = json.loads((DATA / "job-list-titles.json").read_text())
    for word, names in titles.items():
        for name in names:
            repo.open_issue(f"{word.upper()} {name}", author=BOT)
    listed = bot("export").json
    assert len(listed["tests"]) == len(titles["disabled"])
    assert [job["name"] for job in listed["jobs"]] == [titles["disabled"][3], *titles["unstable"]]
    assert listed["tests"][2]["suite"].endswith("test_fully_shard_training.TestFullyShard1DTrainingCompose")


def test_a_test_that_moves_between_shards_gets_an_issue_in_pytorchs_form(bot, github, repo):
    repo.put_file("test/test_nn.py", '# Owner(s): ["module: nn"]\n')
    for number, outcome in enumerate((PASS, FAIL, PASS, RETRIED, RETRIED), start=1):
        report = junit({("TestNN", "test_conv"): outcome}).replace("<testcase", '<testcase file="test_nn.py"')
        push(github, repo, shard(number, report))
    bot.sync()
    (issue,) = repo.issues.values()
    assert issue.title == "DISABLED test_conv (__main__.TestNN)"
    assert issue.body.startswith("Platforms: rocm\n")
    assert set(issue.labels) == {"module: flaky-tests", "module: nn", "module: rocm", "skipped"}
    assert bot.sync()["actions"] == []


def test_a_name_without_device_recovers_through_the_older_rerun_reports(bot, github, repo):
    issue = repo.open_issue("DISABLED test_x (__main__.TestFoo)", "Platforms: rocm", author=BOT)
    counts = "{&quot;num_red&quot;: 0, &quot;num_green&quot;: 50, &quot;max_num_retries&quot;: 50}"
    case = (
        f'<testcase classname="TestFooCUDA" name="test_x_cuda_int32"><skipped message="{counts}"/></testcase>'
    )
    for _ in range(3):
        push(github, repo, shard(1, f"<testsuite>{case}</testsuite>", rerun=True), event="schedule")
        github.advance(4 * DAY)
        bot.sync()
    assert issue.state == "open"
    github.advance(2 * DAY)
    bot.sync()
    assert issue.state == "closed"


def test_its_formats_keep_the_spelling_and_leave_out_what_is_not_skipped(bot, repo):
    for title, body, labels in (
        ("a (__main__.T)", "Platforms: Mac, win, linxu", []),
        ("a (__main__.T)", "Platforms: slow", []),
        ("b (__main__.T)", "", []),
        ("c (__main__.T)", "", ["muted"]),
        ("d (__main__.T)", "Platforms: linxu", []),
    ):
        repo.open_issue(f"DISABLED {title}", body, labels=labels)
    listed = {test: platforms for test, (_, platforms) in bot("export", "--format", "pytorch").json.items()}
    assert listed == {"a (__main__.T)": ["mac", "win", "slow"], "b (__main__.T)": []}
