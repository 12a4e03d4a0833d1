"""What a muted test's guard learns, and what it must not."""

import hashlib
from dataclasses import replace

import pytest

from flakewarden.issues.writing import write_issue
from flakewarden.model.guards import MAX_SHAPES
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, State
from flakewarden.model.jobs import Trigger
from flakewarden.model.raw_issue import MAX_BODY
from flakewarden.model.results import Result
from flakewarden.rules import by_hand
from flakewarden.rules.decide import counts_from
from flakewarden.rules.verdicts import Kind
from flakewarden_shared.guard import Guard
from tests.rules.builders import LINUX, PASS, REPEATS, RERUN_LINUX, TEST, WINDOWS, Repo

TIMEOUT, BUG = "timeout", "bug"
CURED = Guard(4, frozenset([TIMEOUT]))
UNCURED = Guard(4, frozenset([TIMEOUT]), frozenset([TIMEOUT]))


def retried(shape=TIMEOUT, failures=1):
    return Result(passes=1, failures=failures, shape=shape)


def failed(shape=TIMEOUT, tries=5):
    return Result(failures=tries, shape=shape)


def flaky(*results, **policy):
    ci = Repo(**policy)
    for result in results or [retried()] * 3:
        ci.run(*[PASS] * 9, result, PASS)
    ci.sync()
    return ci


def guard(ci):
    ci.sync()
    return ci.issues[1].guard(TEST)


def fail_then_pass(ci, result, **how):
    ci.attempt(ci.run(result, **how), {LINUX: PASS})


def from_an_earlier_release(ci):
    issue = ci.issues[1]
    ci.issues[1] = issue.remembering(TEST, replace(issue.memory(TEST), known_flakes=None))


@pytest.mark.parametrize(
    ("shape", "retried_in_full", "forgiven"),
    [
        ("cured", True, False),
        ("cured", False, True),
        ("stubborn", True, True),
        (BUG, False, False),
        ("", False, False),
    ],
)
def test_what_a_guard_forgives(shape, retried_in_full, forgiven):
    known = Guard(4, shapes=frozenset(["cured", "stubborn"]), uncured=frozenset(["stubborn"]))
    assert known.forgives(shape, retried=retried_in_full) is forgiven


def test_a_flake_that_retries_cure_is_not_forgiven_when_they_all_fail():
    assert guard(flaky()) == CURED


def test_a_flake_that_was_never_retried_is_forgiven_until_a_retry_cures_it():
    ci = flaky(*[failed(tries=1)] * 7)
    assert guard(ci) == UNCURED
    ci.run(retried())
    assert ci.sync() == [Kind.UPDATE]
    assert ci.sync() == []
    assert guard(ci) == CURED


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_a_passing_rerun_mends_the_guard_for_good(branch):
    ci = flaky()
    fail_then_pass(ci, failed(), branch=branch)
    assert guard(ci) == UNCURED
    ci.wait(days=20)
    ci.run(retried())
    assert guard(ci) == UNCURED


def test_a_flake_whose_report_has_no_text_is_learnt_from_a_rerun_and_not_from_a_retry():
    ci = flaky(*[retried("")] * 3)
    assert not guard(ci).forgives("", retried=False)
    fail_then_pass(ci, failed(""))
    assert guard(ci).forgives("", retried=True)
    assert not guard(ci).forgives(BUG, retried=True)


def test_a_rerun_of_a_job_that_made_no_retries_says_nothing_of_them():
    ci = flaky()
    fail_then_pass(ci, failed(tries=1))
    assert guard(ci) == CURED


@pytest.mark.parametrize("branches", [["main"], ["one", "another"]])
def test_a_new_shape_is_learnt_from_trunk_or_from_two_branches(branches):
    ci = flaky()
    for branch in branches:
        fail_then_pass(ci, failed("refused"), branch=branch)
    assert guard(ci).uncured == {"refused"}


def test_a_pull_requests_own_intermittent_bug_is_never_learnt():
    ci = flaky()
    for _ in range(3):
        ci.run(retried(BUG), branch="feature")
        fail_then_pass(ci, failed(BUG), branch="feature")
        fail_then_pass(ci, failed(BUG), branch="gh-readonly-queue/main/pr-1", trigger=Trigger.MERGE_QUEUE)
    assert guard(ci) == CURED


def test_a_fork_teaches_nothing():
    ci = flaky()
    fail_then_pass(ci, failed(), branch="feature", from_fork=True)
    assert guard(ci) == CURED


@pytest.mark.parametrize("shape", [BUG, TIMEOUT])
def test_breakages_do_not_loosen_the_guard_that_caught_them(shape):
    ci = flaky()
    ci.run(*[failed(shape), PASS] * 8, *[failed(shape)] * 40)
    assert guard(ci) == CURED


def test_a_lone_blip_among_the_flakes_that_opened_it_is_not_learnt():
    assert guard(flaky(retried(), failed(BUG, tries=1), retried(), retried())) == CURED


def test_a_test_that_flakes_too_often_for_its_retries_has_its_known_shapes_forgiven():
    ci = flaky()
    ci.run(*[retried(failures=2), PASS] * 20)
    assert guard(ci) == UNCURED


def test_the_policy_says_how_many_retries():
    ci = flaky(disable={"retries": 6})
    assert guard(ci).retries == 6
    ci.policy = Repo().policy
    assert guard(ci).retries == 4


def test_a_persons_mute_has_no_guard():
    ci = Repo()
    ci.open(state=State.MUTED)
    ci.run(retried(), retried(), retried())
    assert guard(ci) is None


def test_nor_has_a_skip_that_a_person_turns_into_a_mute():
    ci = flaky(disable={"action": "skip"})
    ci.edit(state=State.MUTED)
    assert ci.issues[1].guard(TEST) is None
    ci.run(retried())
    assert guard(ci) is None


def test_muting_by_hand_drops_the_guard_for_good():
    ci = flaky()
    (edit,) = by_hand.disable(list(ci.issues.values()), Entry.on(TEST, ("linux",)), State.MUTED, ci.now)
    assert [change.kind for change in edit.changes] == [Kind.MUTE]
    ci.issues[1] = edit.issue
    ci.run(retried())
    assert guard(ci) is None


def test_a_held_issues_guard_mends_itself_and_nothing_else_changes():
    ci = flaky()
    ci.edit(held=True)
    fail_then_pass(ci, failed())
    ci.run(retried(), on=WINDOWS)
    ci.run(*[PASS] * 50)
    ci.wait(days=4)
    assert (ci.sync(), ci.sync()) == ([Kind.UPDATE], [])
    assert (guard(ci), ci.issues[1].entries) == (UNCURED, (Entry.on(TEST, ("linux",)),))


def test_a_held_issue_that_has_no_guard_gains_none():
    ci = flaky()
    from_an_earlier_release(ci)
    ci.edit(held=True)
    assert (ci.sync(), guard(ci)) == ([], None)


def test_an_old_issue_gains_a_guard_from_flakes_older_than_the_window():
    ci = flaky()
    first_flake = ci.issues[1].memory(TEST).first_flake
    from_an_earlier_release(ci)
    ci.wait(days=40)
    assert counts_from(ci.issues.values(), ci.policy, ci.now) <= first_flake
    assert guard(ci) == CURED


def test_an_old_issue_with_no_stored_flake_waits_for_one():
    ci = flaky()
    from_an_earlier_release(ci)
    ci.jobs.clear()
    assert guard(ci) is None
    ci.run(retried())
    assert guard(ci) == CURED


def test_an_old_issue_whose_test_is_broken_gets_none_until_it_is_mended():
    ci = flaky()
    from_an_earlier_release(ci)
    ci.run(*[failed(BUG, tries=1)] * 3)
    assert guard(ci) is None
    ci.run(PASS)
    assert guard(ci) == CURED


def test_a_crash_that_widens_to_where_nothing_would_run_it_is_muted():
    ci, crash = Repo(), replace(retried(), crashed=True)
    ci.run({}, on=RERUN_LINUX)
    ci.run(crash, crash, crash)
    ci.sync()
    assert ci.issues[1].state is State.SKIPPED
    ci.run(crash, on=WINDOWS)
    assert guard(ci) == CURED


def test_a_muted_test_that_takes_a_trunk_job_down_is_skipped():
    ci = flaky()
    ci.run({}, on=RERUN_LINUX)
    fail_then_pass(ci, replace(failed(tries=1), crashed=True))
    assert ci.sync() == [Kind.SKIP]
    assert ci.sync() == []


def test_a_groups_member_that_does_so_is_skipped_under_its_own_issue():
    tests = [TestId("suite", f"test_{letter}") for letter in "abcdef"]
    ci = flaky(*[dict.fromkeys(tests, retried())] * 3)
    ci.run({}, on=RERUN_LINUX)
    crash = ci.run({tests[0]: replace(failed(tries=1), crashed=True)})
    ci.attempt(crash, {LINUX: {tests[0]: PASS}})
    assert ci.sync() == [Kind.LEAVE, Kind.OPEN]
    assert ci.sync() == []
    listed = {issue.state: [entry.test for entry in issue.entries] for issue in ci.issues.values()}
    assert listed == {State.MUTED: tests[1:], State.SKIPPED: tests[:1]}


@pytest.mark.parametrize(
    ("alone", "expected"),
    [
        (Result(passes=45, failures=5, shape=TIMEOUT), State.CLOSED),
        (REPEATS, State.MUTED),
        (failed(BUG, 50), State.MUTED),
    ],
    ids=["its flake shows alone", "it passes alone", "it was only broken"],
)
def test_repeats_close_a_muted_test_only_if_its_flake_shows_in_them(alone, expected):
    ci = flaky()
    for result in (alone, REPEATS, REPEATS, REPEATS):
        ci.run(result, on=RERUN_LINUX)
        ci.wait(days=1)
        ci.sync()
    assert ci.issues[1].state is expected


def test_repeats_in_a_job_in_which_it_never_flaked_close_nothing():
    ci = flaky()
    ci.run(Result(passes=45, failures=5, shape=TIMEOUT), on=RERUN_LINUX)
    for _ in range(4):
        ci.wait(days=1)
        ci.run(REPEATS, on="rerun-disabled worker (linux)")
        ci.sync()
    assert ci.issues[1].state is State.MUTED


def test_a_flake_that_is_rare_alone_needs_more_repeats():
    ci = flaky()
    rare = Result(passes=49, failures=1, shape=TIMEOUT)
    ci.run(rare, REPEATS, REPEATS, rare, REPEATS, on=RERUN_LINUX)
    assert "50 of 400 passes in a row" in ci.verdict().reason


def streak_after(happening):
    """Of a test whose longest gap was 10, when that comes between 20 passes and 5 more."""
    ci = flaky()
    ci.run(*[PASS] * 20)
    happening(ci)
    ci.sync()
    ci.run(*[PASS] * 5)
    need = ci.verdict().needs[0]
    return need.have, need.want


@pytest.mark.parametrize(
    "bug",
    [
        lambda ci: ci.run(failed(BUG), failed(BUG)),
        lambda ci: ci.run(failed(BUG)),
        lambda ci: ci.run(failed(), failed()),
        lambda ci: ci.run(failed(BUG), branch="feature"),
        lambda ci: ci.run(retried(BUG), retried(BUG), branch="feature"),
    ],
    ids=["a breakage", "a revert", "in the flake's way", "a branch's", "a branch's, now and then"],
)
def test_a_bug_neither_ends_a_streak_nor_lengthens_the_gap(bug):
    assert streak_after(bug) == (25, 40)


@pytest.mark.parametrize(
    "flake",
    [
        lambda ci: ci.run(retried(), branch="feature"),
        lambda ci: ci.run(retried("refused")),
        lambda ci: [ci.run(retried("refused"), branch=branch) for branch in "ab"],
        lambda ci: ci.run(failed(tries=1), failed(tries=1)),
        lambda ci: ci.run(failed()),
        lambda ci: ci.run(failed(""), failed("")),
    ],
    ids=["known", "new, on trunk", "new, on two branches", "not retried", "a blip", "with no text"],
)
def test_whatever_may_be_its_flake_does_both(flake):
    assert streak_after(flake) == (5, 84)


def test_blips_that_recur_in_a_new_way_keep_the_issue_open():
    ci = flaky()
    for _ in range(4):
        ci.run(*[PASS] * 12, failed("refused"), PASS)
        ci.wait(days=1)
        assert Kind.CLOSE not in ci.sync()
    assert ci.verdict().needs[0].have == 1


def test_a_failure_counts_once_a_rerun_proves_it_though_only_the_marker_holds_the_gap_before():
    ci = flaky()
    ci.run(*[PASS] * 20)
    ci.wait(days=1)
    ci.sync()
    ci.jobs.clear()
    run = ci.run(failed("refused"))
    ci.wait(days=1)
    ci.sync()
    ci.attempt(run, {LINUX: PASS})
    assert ci.verdict().needs[0].want == 80


def test_a_test_that_is_broken_on_trunk_is_not_let_back_in_until_it_passes_there():
    ci = flaky()
    ci.run(*[PASS] * 40, failed(BUG), failed(BUG))
    ci.wait(days=3)
    assert Kind.CLOSE not in ci.sync()
    ci.run(PASS)
    assert ci.sync() == [Kind.CLOSE]


@pytest.mark.parametrize("first", [3, 30])
@pytest.mark.parametrize("sync_between", [True, False])
def test_a_second_breakage_gets_a_notice_too(first, sync_between):
    ci, broken = flaky(), failed(BUG)
    ci.run(PASS, broken, PASS, *[broken] * first)
    assert ci.sync() == [Kind.NOTICE]
    ci.run(*[PASS] * 10)
    if sync_between:
        assert ci.sync() == []
    ci.run(*[broken] * 40)
    assert ci.sync() == [Kind.NOTICE]
    assert "it fails CI" in ci.verdict().notices[0]
    ci.run(broken)
    assert ci.sync() == []


def test_the_guards_of_the_largest_group_fit_in_its_issue():
    def digest(*parts):
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    ci = Repo(disable={"max_share": 1})
    tests = [TestId("suite", digest(number) + digest(-number, 0)) for number in range(100)]
    for turn in range(MAX_SHAPES + 2):
        ci.run({test: retried(digest(test, turn)[:10]) for test in tests})
    (action,) = ci.decide().actions
    assert [len(action.after.guard(test).shapes) for test in tests] == [MAX_SHAPES] * 100
    body = write_issue(action, None, ci.policy).body
    assert len(body) <= MAX_BODY
    assert "Guarded: a failure is retried up to 4 times" in body
