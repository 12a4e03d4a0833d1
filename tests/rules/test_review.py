"""When a test is due, and where."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.jobs import Trigger
from flakewarden.model.pull_requests import FixingPull
from flakewarden.rules.failure_rates import Rate
from flakewarden.rules.flakes import Failures
from flakewarden.rules.verdicts import Kind, Status
from flakewarden_shared.fixes import Fixes
from tests.rules.builders import (
    FAIL,
    LINUX,
    MACOS,
    PASS,
    RERUN_LINUX,
    RETRY,
    SKIP,
    START,
    TEST,
    WINDOWS,
    Repo,
)

ROCM = "linux-jammy-rocm6.1-py3.10 / test (default, 1, 6, linux.rocm.gpu)"


@pytest.fixture
def ci():
    return Repo()


def blip(ci):
    """Windows passes the commit that Linux fails."""
    for result in (PASS, FAIL, PASS):
        ci.matrix({LINUX: result, WINDOWS: PASS})


def queued(number, base="abc"):
    return {"branch": f"gh-readonly-queue/main/pr-{number}-{base}", "trigger": Trigger.MERGE_QUEUE}


@pytest.mark.parametrize("flake", [lambda ci: ci.run(RETRY), blip], ids=["retries", "blips"])
def test_three_flakes_on_trunk_open_an_issue_and_two_do_not(ci, flake):
    flake(ci)
    flake(ci)
    assert (ci.verdict().reason, ci.sync()) == ("2 of 3 flakes in the last 14 days.", [])
    flake(ci)
    assert (ci.verdict().reason, ci.sync()) == ("3 flakes in the last 14 days, on linux.", [Kind.OPEN])


def test_with_one_job_to_look_at_it_takes_seven_blips(ci):
    ci.run(*[PASS, FAIL, PASS] * 6)
    assert (ci.verdict().status, ci.sync()) == (Status.SUSPECT, [])
    assert "may be mended breakages, so it takes 7" in ci.verdict().reason
    ci.run(FAIL, PASS)
    assert ci.sync() == [Kind.OPEN]


def test_a_proved_flake_on_trunk_vouches_for_weak_blips(ci):
    ci.run(PASS, FAIL, PASS, FAIL, PASS, RETRY)
    assert ci.sync() == [Kind.OPEN]


def test_one_pull_request_in_the_merge_queue_counts_once(ci):
    for base in "abc":
        ci.run(RETRY, **queued(7, base))
    assert (ci.verdict().score, ci.sync()) == (1, [])
    for number in (8, 9):
        ci.run(RETRY, **queued(number))
    assert ci.sync() == [Kind.OPEN]


def test_a_test_that_ejects_pull_requests_which_pass_when_queued_again_is_a_suspect(ci):
    for number in range(8):
        ci.run(FAIL, **queued(number, "abc"))
        ci.run(PASS, **queued(number, "def"))
    assert (ci.verdict().status, ci.sync()) == (Status.SUSPECT, [])
    assert "failed and passed again 8 times" in ci.verdict().reason


@pytest.mark.parametrize("pattern", [(FAIL, PASS), (FAIL, FAIL, PASS, PASS)])
@pytest.mark.parametrize("offset", [0, 1])
def test_a_test_that_fails_half_of_its_jobs_with_no_proof_is_a_suspect(ci, pattern, offset):
    for commit in range(14):
        names = enumerate((LINUX, WINDOWS, MACOS))
        ci.matrix({name: pattern[(commit + offset * n) % len(pattern)] for n, name in names})
    assert ci.verdict().status in (Status.SUSPECT, Status.DUE)


def test_a_test_that_only_pull_requests_run_is_disabled_by_four_branches_and_recovers_there(ci):
    ci.run({TestId("suite", "test_other"): PASS})
    for branch in "abc":
        ci.run(RETRY, branch=branch)
    assert ci.sync() == []
    ci.run(RETRY, branch="d")
    assert (ci.verdict().platforms, ci.sync()) == (("linux",), [Kind.OPEN])
    ci.run(*[PASS] * 30, branch="e")
    ci.wait(days=3)
    assert ci.sync() == [Kind.CLOSE]


def test_a_busy_job_does_not_push_out_the_flakes_of_a_nightly_one():
    ci = Repo(disable={"within_runs": 10})
    for _ in range(3):
        ci.run(RETRY, on=WINDOWS, trigger=Trigger.SCHEDULE)
        ci.run(*[PASS] * 12)
    assert (ci.verdict().status, ci.verdict().platforms) == (Status.DUE, ("windows",))


@pytest.mark.parametrize(("policy", "expected"), [({}, [Kind.OPEN]), ({"window": "14d"}, [])])
def test_the_default_window_stretches_in_a_quiet_repository(policy, expected):
    ci = Repo(disable=policy)
    for result in (*[PASS] * 6, RETRY) * 3:
        ci.wait(days=3.5)
        ci.run(result)
    assert ci.sync() == expected


@pytest.mark.parametrize(
    ("days", "runs", "branch"), [(15, 50, "main"), (15, 500, "fix"), (90, 1, "main")], ids=str
)
def test_it_stretches_no_further_than_50_commits_500_runs_or_what_is_kept(ci, days, runs, branch):
    ci.run(RETRY)
    ci.wait(days=days)
    ci.run(*[PASS] * (runs - 1), RETRY, branch=branch)
    assert ci.verdict().score == 1


def test_one_blip_is_not_enough_on_trunk_as_a_revert_and_buggy_branches_look_the_same(ci):
    for branch in ("one", "two"):
        ci.run(RETRY, branch=branch)
    blip(ci)
    assert (ci.verdict().score, ci.sync()) == (3, [])
    assert "on trunk only one blip" in ci.verdict().reason
    blip(ci)
    assert ci.sync() == [Kind.OPEN]


def test_the_policy_says_how_many_flakes_are_enough():
    ci = Repo(disable={"min_flakes": 80})
    ci.run(*[RETRY] * 79)
    assert ci.verdict().status is Status.SUSPECT
    ci.run(RETRY)
    assert ci.verdict().status is Status.DUE


def test_flakes_from_before_the_window_do_not_count():
    ci = Repo(disable={"window": "14d"})
    ci.run(RETRY)
    ci.wait(days=14)
    ci.run(RETRY, RETRY)
    assert ci.verdict().score == 2


def test_a_late_rerun_does_not_bring_an_old_run_into_the_window():
    ci = Repo(disable={"window": "14d"})
    old = ci.run(PASS)
    ci.wait(days=15)
    ci.attempt(old, {LINUX: RETRY})
    assert ci.verdict().score == 0


def test_only_flakes_since_the_last_so_many_trunk_runs_count():
    ci = Repo(disable={"within_runs": 4})
    for result in (RETRY, RETRY, RETRY, PASS):
        ci.matrix({LINUX: result, WINDOWS: PASS})
    assert ci.verdict().status is Status.DUE
    ci.run(PASS)
    assert ci.verdict().reason == "2 of 3 flakes in the last 4 trunk runs."
    ci.run(PASS, PASS)
    assert ci.verdict().reason == "No flake in the last 4 trunk runs."


def test_only_trunk_runs_that_ran_the_test_push_its_flakes_out():
    ci, other = Repo(disable={"within_runs": 3}), TestId("suite", "test_other")
    ci.run(*[{TEST: RETRY, other: RETRY}] * 3)
    ci.run(*[{TEST: SKIP, other: PASS}] * 3)
    ci.run(PASS, branch="fix")
    ci.run(PASS, on=RERUN_LINUX)
    assert (ci.verdict().status, ci.verdict(other).status) == (Status.DUE, Status.HEALTHY)


def test_one_flake_must_be_on_trunk(ci):
    ci.run(PASS)
    for branch in "abcde":
        ci.run(RETRY, branch=branch)
    assert (ci.verdict().status, ci.sync()) == (Status.SUSPECT, [])
    assert "none on trunk" in ci.verdict().reason
    ci.run(RETRY)
    assert ci.verdict().status is Status.DUE


def test_a_branch_counts_once(ci):
    ci.run(RETRY)
    ci.run(*[RETRY] * 9, branch="fix")
    assert ci.verdict().score == 2


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ({"trigger": Trigger.SCHEDULE}, Status.DUE),
        ({"trigger": Trigger.MANUAL}, Status.DUE),
        ({"branch": "master", "trigger": Trigger.PUSH}, Status.DUE),
        ({"branch": "gh-readonly-queue/main/pr-7-abc", "trigger": Trigger.MERGE_QUEUE}, Status.DUE),
        ({"branch": "gh-readonly-queue/main/pr-7-abc", "trigger": Trigger.PUSH}, Status.SUSPECT),
        ({"branch": "fix", "trigger": Trigger.PUSH}, Status.SUSPECT),
        ({"trigger": Trigger.PULL_REQUEST}, Status.SUSPECT),
    ],
)
def test_trunk_is_a_push_schedule_or_dispatch_on_a_trunk_branch_and_its_merge_queue(ci, origin, status):
    for number in "123":
        named = {"branch": origin["branch"].replace("7", number)} if "branch" in origin else {}
        ci.run(RETRY, **origin | named)
    assert ci.verdict().status is status


def test_require_red_waits_for_a_flake_that_failed_its_job():
    ci = Repo(disable={"require_red": True})
    ci.run(RETRY, RETRY, RETRY)
    assert (ci.verdict().status, "require_red" in ci.verdict().reason) == (Status.SUSPECT, True)
    ci.run(FAIL, PASS)
    assert ci.verdict().status is Status.DUE


def test_only_platforms_that_flaked_on_trunk_are_named(ci):
    ci.matrix({LINUX: RETRY, WINDOWS: RETRY, MACOS: PASS})
    for branch in "ab":
        ci.run(RETRY, on=MACOS, branch=branch)
    assert ci.verdict().platforms == ("windows", "linux")


def test_a_job_on_two_platforms_disables_on_the_first_alone():
    ci = Repo(platforms=[{"name": "rocm"}])
    ci.run(RETRY, RETRY, RETRY, on=ROCM)
    assert ci.verdict().platforms == ("rocm",)


def test_a_jobs_runner_gives_its_platform_if_its_name_does_not(ci):
    ci.run(RETRY, RETRY, RETRY, on="test", labels=("macos-14",))
    assert ci.verdict().platforms == ("macos",)


def test_flakes_only_in_jobs_with_no_platform_disable_everywhere(ci):
    ci.run(RETRY, RETRY, RETRY, on="test")
    assert ci.verdict().platforms == ("*",)
    ci.run(RETRY)
    assert ci.verdict().platforms == ("linux",)


@pytest.mark.parametrize("size", [5, 50])
def test_tests_that_flake_together_by_retry_share_one_issue(ci, size):
    tests = [TestId("suite", f"test_{n}") for n in range(size)]
    ci.run(dict.fromkeys(tests, PASS), *[dict.fromkeys(tests, RETRY)] * 3)
    assert ci.sync() == [Kind.OPEN]
    assert {entry.test for entry in ci.issues[1].entries} == set(tests)


def test_a_flake_on_a_new_platform_is_found_among_many_muted_failures(ci):
    ci.run(RETRY, RETRY, RETRY)
    ci.sync()
    ci.run(RETRY, on=WINDOWS)
    ci.run(*[RETRY] * 60)
    assert ci.sync() == [Kind.WIDEN]


def test_a_disabled_test_shows_its_latest_flakes_and_the_rate_of_all(ci):
    ci.open("linux", state=State.MUTED)
    ci.run(*[RETRY] * 60, PASS)
    assert (len(ci.verdict().flakes), ci.verdict().rates) == (50, (Rate("linux", 60, 61),))
    evidence = ci.evidence()
    assert len(Failures(TEST, evidence, evidence.timeline.usable).flakes) == 60


def test_after_a_close_only_trunk_runs_created_since_count(ci):
    before = [ci.run(RETRY) for _ in range(3)]
    ci.sync()
    ci.edit(state=State.CLOSED)
    for branch, run in zip("abc", before, strict=True):
        ci.attempt(run, {LINUX: RETRY})
        ci.run(RETRY, branch=branch)
    assert ci.verdict().reason.startswith("No flake since its issue closed.")
    ci.run(RETRY, RETRY, RETRY)
    assert ci.sync() == [Kind.REOPEN]


def test_the_verdict_names_the_pull_request_that_closed_its_issue(ci):
    ci.run(RETRY, RETRY, RETRY)
    ci.sync()
    ci.edit(state=State.CLOSED, fixing_pulls=(FixingPull(7, Fixes(frozenset([1])), merged_at=ci.now),))
    ci.run(PASS)
    assert ci.verdict().reason == "No flake since its issue closed. Its issue was closed by the merge of #7."


def test_a_verdict_gives_rates_by_platform_and_the_last_failure(ci):
    ci.matrix({LINUX: PASS, WINDOWS: PASS, MACOS: SKIP, RERUN_LINUX: FAIL})
    last = ci.run(replace(RETRY, message="timed out"))
    verdict = ci.verdict()
    assert verdict.rates == (Rate("linux", 1, 2), Rate("windows", 0, 1))
    assert (verdict.last_failure.run, verdict.message) == (last, "timed out")


@pytest.mark.parametrize("seed", range(10))
def test_the_timeline_finds_what_a_plain_search_would_however_jobs_overlap(ci, seed):
    random = Random(seed)
    for _ in range(40):
        # Uploads carry any time, even one before their run.
        ended = ci.now + timedelta(minutes=random.randint(-seed // 2, 3 * seed))
        ci.run(PASS, ended_at=ended, from_fork=random.random() < 0.1)
    timeline = ci.evidence().timeline
    created = {at: job.run.created_at for at, job in enumerate(timeline.jobs) if not job.run.from_fork}
    for moment in (START + timedelta(minutes=minutes) for minutes in range(-1, 42)):
        assert set(timeline.started_since(moment)) == {at for at in created if created[at] >= moment}
        some = random.sample(sorted(created), 3)
        assert list(timeline.run_order.newest_first(BitMap(some))) == sorted(
            some, key=created.get, reverse=True
        )
