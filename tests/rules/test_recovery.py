"""How a disabled test comes back."""

from dataclasses import replace
from random import Random

import pytest

from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result
from flakewarden.rules.verdicts import Kind
from tests.rules.builders import (
    FAIL,
    LINUX,
    LOST,
    PASS,
    REPEATS,
    RERUN_LINUX,
    RERUN_WINDOWS,
    RETRY,
    SKIP,
    TEST,
    WINDOWS,
    Repo,
)

ONE_BAD_REPEAT = Result(passes=49, failures=1)


def skipped(*names, **policy):
    ci = Repo(**policy)
    ci.open(*names)
    ci.sync()
    return ci


def muted(*names, **policy):
    """Long enough ago that only passes are lacking."""
    ci = Repo(**policy)
    ci.open(*names, state=State.MUTED)
    ci.sync()
    ci.wait(days=3)
    return ci


def state(ci):
    ci.sync()
    return ci.issues[1].state


def streak(ci):
    """The passes in a row that it has, and that it needs."""
    need = ci.verdict().needs[0]
    return need.have, need.want


def test_150_passes_in_3_trunk_jobs_mute_a_skipped_test():
    ci = skipped("linux")
    ci.run(REPEATS, REPEATS, Result(passes=49), on=RERUN_LINUX)
    assert state(ci) is State.SKIPPED
    assert "149 of 150 passes on linux" in ci.verdict().reason
    ci.run(PASS, on=RERUN_LINUX)
    assert state(ci) is State.MUTED


def test_any_number_of_passes_in_two_jobs_is_too_few():
    ci = skipped("linux")
    ci.run(Result(passes=500), Result(passes=500), on=RERUN_LINUX)
    assert state(ci) is State.SKIPPED


def test_a_regular_job_gives_a_skipped_test_one_pass():
    ci = skipped("linux")
    ci.run(Result(passes=148), on=RERUN_LINUX)
    ci.run(REPEATS)
    assert state(ci) is State.SKIPPED
    ci.run(PASS)
    assert state(ci) is State.MUTED


@pytest.mark.parametrize(
    ("result", "how"),
    [
        (Result(skips=50), {}),
        (Result(passes=50, skips=1), {}),
        (LOST, {}),
        (REPEATS, {"branch": "fix"}),
        (REPEATS, {"from_fork": True}),
        (REPEATS, {"attributed": False}),
        (REPEATS, {"on": RERUN_WINDOWS}),
    ],
    ids=["skips", "one skip", "lost", "a branch", "a fork", "an unsure job", "another platform"],
)
def test_nothing_else_is_a_pass(result, how):
    ci = skipped("linux")
    ci.run(*[result] * 5, **{"on": RERUN_LINUX} | how)
    assert ": 0 of 150 passes" in ci.verdict().reason
    assert state(ci) is State.SKIPPED


@pytest.mark.parametrize("start", [skipped, muted])
@pytest.mark.parametrize("platforms", [["linux"], []])
@pytest.mark.parametrize("probation", [True, False])
def test_silence_is_never_recovery(start, platforms, probation):
    ci = start(*platforms, recover={"probation": probation})
    before = state(ci)
    ci.wait(days=400)
    assert state(ci) is before


def test_only_passes_since_the_last_failure_count():
    ci = skipped("linux")
    ci.run(REPEATS, REPEATS, ONE_BAD_REPEAT, REPEATS, REPEATS, on=RERUN_LINUX)
    assert state(ci) is State.SKIPPED
    ci.run(REPEATS, on=RERUN_LINUX)
    assert state(ci) is State.MUTED


def test_a_rerun_disabled_job_in_which_most_tests_fail_is_no_outage():
    ci = skipped("linux")
    ci.run(REPEATS, REPEATS, on=RERUN_LINUX)
    ci.run({TEST: FAIL} | {TestId("s", str(n)): FAIL for n in range(20)}, on=RERUN_LINUX, others=0)
    assert ": 0 of 150 passes" in ci.verdict().reason


def test_a_skipped_test_may_fail_on_the_branch_that_mends_it():
    ci = skipped("linux")
    ci.run(REPEATS, REPEATS, REPEATS, on=RERUN_LINUX)
    ci.run(FAIL, branch="fix")
    assert state(ci) is State.MUTED


@pytest.mark.parametrize("platforms", [["linux", "windows"], []], ids=["named", "all"])
def test_it_must_pass_on_each_of_its_platforms(platforms):
    ci = skipped(*platforms)
    ci.run(REPEATS, on=RERUN_WINDOWS)
    ci.run(*[REPEATS] * 9, on=RERUN_LINUX)
    assert state(ci) is State.SKIPPED
    ci.run(REPEATS, REPEATS, on=RERUN_WINDOWS)
    assert state(ci) is State.MUTED


def test_all_means_the_platforms_that_ran_it_within_the_window():
    ci = skipped()
    ci.run(REPEATS, on=RERUN_WINDOWS)
    ci.wait(days=15)
    ci.run(SKIP, on=WINDOWS)
    ci.run(REPEATS, REPEATS, REPEATS, on=RERUN_LINUX)
    assert state(ci) is State.MUTED


def test_linux_covers_a_job_that_is_rocm_too():
    ci = skipped("linux", platforms=[{"name": "rocm"}])
    ci.run(REPEATS, REPEATS, REPEATS, on="linux-rocm rerun-disabled")
    assert state(ci) is State.MUTED


def test_runs_from_before_the_disable_count_for_nothing_even_if_rerun():
    ci = Repo()
    old = [ci.run(REPEATS, on=RERUN_LINUX) for _ in range(3)]
    ci.open("linux")
    for run in old:
        ci.attempt(run, {RERUN_LINUX: REPEATS})
    assert state(ci) is State.SKIPPED


def test_muting_starts_the_count_afresh():
    ci = skipped("linux")
    ci.run(*[PASS] * 150)
    assert (state(ci), streak(ci)) == (State.MUTED, (0, 30))


def test_30_regular_jobs_in_a_row_on_trunk_or_branches_close_it():
    ci = muted("linux")
    ci.run(PASS)
    ci.run(*[PASS] * 28, branch="fix")
    assert state(ci) is State.MUTED
    ci.run(PASS, branch="fix")
    assert state(ci) is State.CLOSED


def test_passing_alone_never_closes_a_muted_test():
    ci = muted("linux")
    ci.run(*[REPEATS] * 40, on=RERUN_LINUX)
    assert (state(ci), streak(ci)) == (State.MUTED, (0, 30))


def test_a_rerun_disabled_job_with_no_platform_does_not_keep_it_muted():
    ci = muted()
    ci.run(REPEATS, on="rerun-disabled")
    ci.run(*[PASS] * 30)
    assert state(ci) is State.CLOSED


@pytest.mark.parametrize(
    ("result", "how"),
    [(FAIL, {}), (RETRY, {}), (RETRY, {"branch": "fix"}), (ONE_BAD_REPEAT, {"on": RERUN_LINUX})],
)
def test_any_failure_restarts_the_count_and_leaves_it_muted(result, how):
    ci = muted("linux")
    ci.run(*[PASS] * 29)
    ci.sync()
    ci.run(result, **how)
    ci.run(PASS)
    assert (state(ci), streak(ci)) == (State.MUTED, (1, 30))


@pytest.mark.parametrize(
    ("result", "how"),
    [
        (SKIP, {}),
        (LOST, {}),
        (FAIL, {"on": WINDOWS}),
        (FAIL, {"from_fork": True}),
        ({TEST: FAIL} | {TestId("s", str(n)): FAIL for n in range(9)}, {"others": 0}),
    ],
    ids=["a skip", "a lost report", "another platform", "a fork", "an outage"],
)
def test_what_is_no_evidence_neither_adds_to_a_streak_nor_ends_it(result, how):
    ci = muted("linux")
    ci.run(PASS)
    ci.run(result, **how)
    ci.run(PASS)
    assert streak(ci) == (2, 30)


def test_a_streak_stops_at_the_oldest_unread_run():
    ci = muted("linux")
    ci.run(*[PASS] * 10)
    ci.wait(minutes=1)
    ci.unread_since = ci.now
    ci.run(*[PASS] * 30)
    assert (state(ci), streak(ci)) == (State.MUTED, (10, 30))
    ci.unread_since = None
    assert state(ci) is State.CLOSED


def test_it_must_pass_on_trunk_on_each_platform():
    ci = muted("linux", "windows")
    ci.run(*[PASS] * 30)
    ci.run(PASS, on=WINDOWS, branch="fix")
    assert state(ci) is State.MUTED
    assert "no trunk pass on windows yet" in ci.verdict().reason
    ci.run(PASS, on=WINDOWS)
    assert state(ci) is State.CLOSED


def test_the_quiet_time_must_go_by_after_its_last_failure():
    ci = muted("linux")
    ci.run(RETRY, *[PASS] * 30)
    ci.wait(days=2, hours=23)
    assert state(ci) is State.MUTED
    ci.wait(hours=1)
    assert state(ci) is State.CLOSED


def test_the_streak_is_four_times_its_longest_gap_from_its_first_flake():
    ci = Repo()
    ci.run(*[PASS] * 50, RETRY, *[PASS] * 12, RETRY, RETRY)
    assert (state(ci), streak(ci)) == (State.MUTED, (0, 48))
    ci.run(*[PASS] * 20, RETRY)
    assert streak(ci) == (0, 80)


def test_gaps_from_before_the_flakes_that_disabled_it_do_not_count():
    ci = Repo()
    ci.run(RETRY, *[PASS] * 60)
    ci.wait(days=15)
    ci.run(RETRY, RETRY, RETRY)
    assert (state(ci), streak(ci)) == (State.MUTED, (0, 30))


def test_the_gaps_between_its_flakes_count_though_they_were_on_other_platforms():
    ci = Repo()
    for branch in ("one", "two"):
        ci.run(RETRY, *[PASS] * 12, on=WINDOWS, branch=branch)
    ci.run(RETRY)
    assert (state(ci), ci.verdict().platforms, streak(ci)) == (State.MUTED, ("linux",), (0, 48))


def test_the_streak_is_at_most_10000():
    ci = muted("linux")
    shards = [f"linux shard {n}" for n in range(2600)]
    ci.matrix({shards[0]: RETRY})
    ci.matrix(dict.fromkeys(shards, PASS))
    ci.matrix({shards[0]: RETRY})
    assert streak(ci) == (0, 10_000)


def test_a_quiet_time_that_is_met_is_given_as_the_policy_has_it():
    ci = muted("linux")
    ci.run(RETRY)
    ci.wait(days=10)
    assert ci.verdict().needs[-1].text == "3 days without a failure"


@pytest.mark.parametrize(("branch", "expected"), [("buggy", State.CLOSED), ("main", State.MUTED)])
def test_failures_on_branches_keep_it_muted_for_30_days_and_no_longer(branch, expected):
    ci = muted("linux")
    ci.run(FAIL)
    for _ in range(15):
        assert state(ci) is State.MUTED
        ci.run(FAIL, branch=branch)
        ci.run(*[PASS] * 30)
        ci.wait(days=2)
    assert state(ci) is expected


def test_days_spent_skipped_do_not_shorten_the_streak():
    ci = Repo(disable={"action": "skip"})
    ci.run(RETRY, *[PASS] * 20, RETRY, RETRY)
    ci.sync()
    ci.wait(days=31)
    ci.run(*[REPEATS] * 3, on=RERUN_LINUX)
    ci.sync()
    ci.run(*[PASS] * 30)
    assert (state(ci), streak(ci)) == (State.MUTED, (30, 80))


def test_a_close_and_a_reopening_by_hand_keep_its_longest_gap():
    ci = Repo()
    ci.run(RETRY, *[PASS] * 20, RETRY, RETRY)
    for edited in (State.CLOSED, State.MUTED):
        ci.sync()
        ci.edit(state=edited)
    ci.run(PASS)
    assert streak(ci) == (1, 80)


def test_time_in_which_nothing_runs_does_not_shorten_the_streak():
    ci = muted("linux")
    ci.run(RETRY, *[PASS] * 100)
    ci.run(RETRY, branch="fix")
    ci.run(*[PASS] * 35)
    ci.sync()
    ci.wait(days=60)
    assert state(ci) is State.MUTED
    ci.run(PASS)
    assert (state(ci), streak(ci)) == (State.MUTED, (36, 400))


def test_a_streak_does_not_carry_across_a_stretch_that_was_never_seen():
    ci = muted("linux")
    ci.run(*[PASS] * 25)
    ci.sync()
    ci.wait(days=16)
    ci.unseen_until = ci.now
    ci.wait(days=14)
    ci.run(*[PASS] * 10)
    assert (state(ci), streak(ci)) == (State.MUTED, (10, 30))
    ci.run(*[PASS] * 19)
    assert (state(ci), streak(ci)) == (State.MUTED, (29, 30))


@pytest.mark.parametrize(
    ("action", "rerun_job", "crashed", "expected"),
    [
        ("skip", WINDOWS, False, State.SKIPPED),
        ("mute", RERUN_LINUX, True, State.MUTED),
        ("auto", RERUN_LINUX, False, State.MUTED),
        ("auto", RERUN_LINUX, True, State.SKIPPED),
        ("auto", RERUN_WINDOWS, True, State.MUTED),
    ],
)
def test_auto_skips_only_a_crash_and_where_a_rerun_disabled_job_will_run_it(
    action, rerun_job, crashed, expected
):
    ci = Repo(disable={"action": action})
    ci.run({}, on=rerun_job)
    ci.run(*[replace(RETRY, crashed=crashed)] * 3)
    assert state(ci) is expected


def test_without_probation_passes_and_quiet_close_it_and_each_close_doubles_the_wait():
    ci = Repo(disable={"action": "skip"}, recover={"probation": False})
    for days in (3, 6, 12):
        ci.run(RETRY, RETRY, RETRY)
        ci.sync()
        ci.run(REPEATS, REPEATS, REPEATS, on=RERUN_LINUX)
        ci.wait(days=days - 1, hours=23)
        assert state(ci) is State.SKIPPED
        ci.wait(hours=1)
        assert state(ci) is State.CLOSED


def test_a_name_with_parameters_recovers_only_as_its_worst_one_does():
    good, bad = (TestId(TEST.suite, f"{TEST.name}[{kind}]") for kind in ("gz", "xz"))
    ci = muted("linux")
    ci.run({good: PASS, bad: PASS}, {good: PASS, bad: RETRY}, {good: PASS, bad: PASS})
    assert streak(ci) == (1, 30)


def test_a_muted_test_that_now_always_fails_gets_one_notice():
    ci = muted("linux")
    ci.run(PASS, FAIL, PASS, FAIL, FAIL, FAIL)
    assert ci.sync() == [Kind.NOTICE]
    assert "now broken" in ci.verdict().notices[0]
    ci.run(FAIL)
    assert ci.sync() == []


def test_a_late_pass_on_an_old_commit_does_not_withdraw_the_notice():
    ci = muted("linux")
    old = ci.run(LOST)
    ci.run(FAIL, FAIL, FAIL, SKIP)
    ci.attempt(old, {LINUX: PASS})
    assert "now broken" in ci.verdict().notices[0]


def test_a_very_flaky_test_is_called_broken_only_after_thrice_its_longest_spell():
    ci = muted("linux")
    ci.run(PASS, FAIL, FAIL, PASS, *[FAIL] * 5)
    assert ci.verdict().notices == ()
    ci.run(FAIL)
    assert "now broken" in ci.verdict().notices[0]


@pytest.mark.parametrize(("result", "notice"), [(SKIP, "Nothing runs it on linux"), ({}, "left the suite")])
def test_a_test_that_nothing_runs_gets_one_notice_after_a_whole_window(result, notice):
    ci = skipped("linux")
    ci.wait(days=13)
    ci.run(result)
    assert ci.verdict().notices == ()
    ci.wait(days=1)
    assert notice in ci.verdict().notices[0]
    assert (ci.sync(), ci.sync()) == ([Kind.NOTICE], [])


def test_a_repository_with_no_runs_gets_no_notice():
    ci = skipped("linux")
    ci.wait(days=30)
    assert ci.verdict().notices == ()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("start", [skipped, muted])
def test_the_marker_alone_carries_on_as_the_whole_history_would(start, seed):
    random = Random(seed)
    whole, forgetful = (start("linux", recover={"min_streak": 5, "quiet": "30d"}) for _ in range(2))
    for _ in range(12):
        results = random.choices([PASS, replace(RETRY, muted=True)], [9, 1], k=random.randint(1, 8))
        for ci in (whole, forgetful):
            ci.run(*results, on=LINUX)
            ci.wait(days=1)
            ci.sync()
        forgetful.jobs.clear()
        assert forgetful.verdict().needs == whole.verdict().needs


@pytest.mark.parametrize(("seventh", "expected"), [(None, State.MUTED), (SKIP, State.SKIPPED)])
def test_a_member_that_has_left_the_suite_does_not_hold_its_group_back(seventh, expected):
    *six, last = tests = [TestId("suite", f"test_{n}") for n in range(7)]
    ci = Repo()
    ci.open("linux", tests=tests)
    ci.sync()
    ci.run({last: ONE_BAD_REPEAT}, on=RERUN_LINUX)
    ci.run(*[dict.fromkeys(six, REPEATS) | ({last: seventh} if seventh else {})] * 3, on=RERUN_LINUX)
    assert state(ci) is expected


@pytest.mark.parametrize(
    ("name", "message", "issues"),
    [
        ("test_{}", "assert False", 1),
        ("test_{}", "{0}Error: no {0}", 5),
        ("test_it[{}]", "ConnectionError: connection refused", 5),
    ],
)
def test_unrelated_causes_and_one_tests_parameters_make_no_group(name, message, issues):
    ci = Repo()
    flakes = {
        TestId("suite", name.format(it)): replace(RETRY, message=message.format(it.upper())) for it in "vwxyz"
    }
    ci.run(flakes, flakes, flakes)
    assert ci.sync() == [Kind.OPEN] * issues


@pytest.mark.parametrize(
    ("there", "expected"), [({}, State.CLOSED), (SKIP, State.MUTED), (LOST, State.MUTED)], ids=str
)
def test_a_job_whose_reports_no_longer_name_the_test_yields_to_the_others(there, expected):
    ci, moved_to = Repo(), "slow tests (linux)"
    ci.run(RETRY, RETRY, RETRY)
    assert state(ci) is State.MUTED
    for _ in range(35):
        ci.matrix({LINUX: there, moved_to: PASS})
    ci.wait(days=10)
    assert state(ci) is State.MUTED
    for _ in range(35):
        ci.matrix({LINUX: there, moved_to: PASS})
    ci.wait(days=5)
    assert state(ci) is expected
