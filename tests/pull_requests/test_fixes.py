"""`Fixes #N`, from the pull request's job to what follows its merge."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxJob
from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, SKIP, SUITE, flake, job, push, rerun
from tests.collect import logs
from tests.plugin.project import Project
from tests.pull_requests.build import FLAKY, NEW, TURNED_ON, reporting, said, sections

HOUR = timedelta(hours=1)
GROUP = ("test_a", "test_b", "test_c")
SOURCE = """
    from counter import count

    class TestViews:
        def test_slice(self): assert count("slice") % {every}
"""


@pytest.fixture
def group(bot, github, repo):
    bot.policy("disable.group_at = 3")
    for _ in range(3):
        push(github, repo, job(tests=dict.fromkeys(GROUP, RETRIED)))
        github.advance(13 * HOUR)
    bot.sync()
    (opened,) = repo.issues.values()
    return opened


def test_the_comment_weighs_real_pytests_repeats_a_single_pass_and_a_skip(bot, github, repo, tmp_path):
    for outcome in ([PASS] * 6 + [RETRIED]) * 3:
        push(github, repo, job(test_slice=outcome))
    bot.sync()
    (issue,) = repo.issues.values()
    project = Project(tmp_path / "project")
    listed = project.write("disabled.json", bot("export").out)
    event = project.write("event.json", json.dumps({"pull_request": {"body": f"Fixes #{issue.number}"}}))

    def propose(every):
        project.write("tests/test_views.py", SOURCE.format(every=every))
        run = project.run(f"--flakewarden-list={listed}", env={"GITHUB_EVENT_PATH": str(event)})
        conclusion = "failure" if run.status else "success"
        # The sandbox's clock is ahead, so the report would seem to come from a cache.
        report = re.sub(r'timestamp=".*?"', "", (project.root / "junit.xml").read_text())
        return reporting(report, conclusion), SandboxJob(
            LINUX, conclusion, log=logs.step("pytest", run.output)
        )

    pulls = []
    for ran in (*propose(every=7), *propose(every=1000), job(test_slice=PASS), job(test_slice=SKIP)):
        pulls.append(repo.open_pull_request("Mend", f"Fixes #{issue.number}"))
        push(github, repo, ran, pull_request=pulls[-1])
    bot.sync()

    for unmended in pulls[:2]:
        assert said(unmended).startswith("**1 new failure**")
        assert "It failed 3 of the last 20 trunk jobs there." in sections(said(unmended))[NEW]
        assert "**failed** in 1 of 1 job" in said(unmended)
    for mended in pulls[2:4]:
        assert "passed 50 times in 1 job. It used to fail about 1 try in 7" in said(mended)
        assert "under 1%" in said(mended)
    once, skipped = pulls[4:]
    assert "no proof yet" in said(once)
    assert "no fix is 86%. Proof takes 30 passes." in said(once)
    assert "nothing was proved" in said(skipped)
    assert bot.sync()["pull_requests"] == []
    assert bot("export").json["tests"][0]["fails_one_in"] == 7


def tried(attempts, name=LINUX, **properties):
    """As the plugin records it."""
    properties["attempts"] = ",".join({"P": "passed", "F": "failed"}[attempt] for attempt in attempts)
    if "F" in attempts:
        properties["failure"] = "AssertionError: 1 != 2"
    inner = "".join(
        f'<property name="flakewarden.{key}" value="{text}"/>' for key, text in properties.items()
    )
    inner = f"<properties>{inner}</properties>"
    if "P" not in attempts:
        inner += "<failure>AssertionError: 1 != 2</failure>"
    report = f'<testsuite><testcase classname="{SUITE}" name="test_slice">{inner}</testcase></testsuite>'
    return replace(reporting(report, "success" if "P" in attempts else "failure"), name=name)


@pytest.mark.parametrize(
    ("flakes", "since", "is_proof"),
    [
        (["F"], [], False),
        (["FP", "FFFFF"], [], False),
        (["FP"], [tried("PP", RERUN_LINUX, cause="It fails after test_a.&#10;pytest")], False),
        (["FP"], [tried("P" * 50, RERUN_LINUX), tried("FP")], False),
        (["F"], [tried("PPFPP", RERUN_LINUX)], True),
    ],
    ids=["never retried", "outlasts its retries", "has a cause", "passes alone", "fails some repeats"],
)
def test_repeats_prove_a_fix_only_of_a_flake_that_comes_and_goes_in_a_job(
    bot, github, repo, flakes, since, is_proof
):
    for attempts in (flakes * 3)[:3]:
        for _ in range(4):
            push(github, repo, tried("P"))
        run = push(github, repo, tried(attempts))
        if "P" not in attempts:
            rerun(github, run, tried("P"))
    bot.sync()
    for ran in since:
        push(github, repo, ran)
    pull = repo.open_pull_request("Mend", "Fixes #1")
    push(github, repo, tried("P" * 50), pull_request=pull)
    bot.sync()
    assert "passed 50 times in 1 job." in said(pull)
    assert ("under 1%" in said(pull)) is is_proof
    assert ("so each job counts once. **That is no proof yet.**" in said(pull)) is not is_proof


def test_a_green_log_tells_a_pass_from_a_skip_and_unopened_runs_count(bot, github, repo):
    for _ in range(3):
        for _ in range(5):
            push(github, repo, logs.passing())
        logs.flake_in_logs(github, repo, times=1)
    bot.sync()
    passed, skipped = (repo.open_pull_request("Mend", "Fixes #1") for _ in range(2))
    push(github, repo, logs.passing(), pull_request=passed)
    push(github, repo, logs.passing(marks="s.", summary="1 passed, 1 skipped"), pull_request=skipped)
    bot.sync()
    assert "passed in 1 job. **That is no proof yet.** It used to fail about 1 job in 7" in said(passed)
    assert "nothing was proved" in said(skipped)


@pytest.mark.parametrize(
    ("merged", "later", "state"),
    [(True, HOUR, "open"), (False, HOUR, "closed"), (True, 360 * HOUR, "closed")],
)
def test_one_flake_soon_after_a_merged_fix_reopens(bot, github, repo, merged, later, state):
    flake(github, repo)
    bot.sync()
    (issue,) = repo.issues.values()
    pull = repo.open_pull_request("Mend", f"Fixes #{issue.number}")
    pull.merge(closing=[issue]) if merged else issue.close()
    bot.sync()
    assert issue.state == "closed"
    github.advance(later)
    push(github, repo, job(test_slice=RETRIED))
    bot.sync()
    assert issue.state == state


def test_a_fix_of_one_test_is_not_blamed_for_the_rest_of_its_group(bot, github, repo, group):
    once = job(test_a=PASS, test_b=FAIL, test_c=PASS)
    on_a_later_repeat = replace(job(test_a=PASS, test_b=RETRIED, test_c=PASS), conclusion="failure")
    cases = [
        ("Mend test_a", once, "2 other tests"),
        ("Mend", once, "name them"),
        ("Mend", on_a_later_repeat, "name them"),
    ]
    notes = {}
    for title, ran, note in cases:
        pull = repo.open_pull_request(title, f"Fixes #{group.number}")
        push(github, repo, ran, pull_request=pull)
        notes[pull] = note
    bot.sync()
    for pull, note in notes.items():
        assert list(sections(said(pull))) == [FLAKY, TURNED_ON]
        assert note in said(pull)


@pytest.mark.both_databases
def test_merging_it_leaves_the_rest_of_the_group_disabled_as_they_were(bot, github, repo, group):
    before = bot("export").json["tests"]
    repo.open_pull_request("Mend test_a", f"Fixes #{group.number}").merge(closing=[group])
    bot.sync()
    assert bot.sync()["actions"] == []
    assert bot("export").json["tests"] == before[1:]
    assert "did not name its other tests" in group.comments[-1].body

    github.advance(HOUR)
    push(github, repo, job(test_a=RETRIED))
    bot.sync()
    assert set(bot.disabled()) == set(GROUP)


def test_merging_a_fix_of_a_whole_group_leaves_it_closed(bot, repo, group):
    repo.open_pull_request("Mend", f"Fixes #{group.number}").merge(closing=[group])
    bot.sync()
    assert bot.disabled() == {}


def test_a_failure_comes_with_its_history_on_trunk(bot, github, repo, pull):
    for outcome in [FAIL] * 7 + [PASS] * 7:
        push(github, repo, job(test_slice=outcome))
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    bot.sync()
    assert f"test_slice ({SUITE})" in sections(said(pull))[NEW]
    assert "It failed 7 of the last 14 trunk jobs there." in said(pull)
