import time
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.insights.overview_cache import FRESH_FOR, USABLE_FOR, OverviewCache
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import FAIL, LINUX, PASS, RETRIED, SKIP, WINDOWS, flake, job, junit, push, rerun


@pytest.fixture
def look(new_site, repo):
    def look(overviews=None):
        new_site.sync(repo)
        return (overviews or OverviewCache(new_site.warden)).overview(new_site.warden.stored(repo.full_name))

    return look


def totals(overview):
    return tuple(sum(getattr(day, name) for day in overview.days) for name in ("red", "lost", "minutes"))


@pytest.mark.parametrize(
    ("first", "second", "red_lost_minutes"),
    [
        ({"a": FAIL, "b": FAIL}, {"a": PASS, "b": PASS}, (1, 1, 7)),
        ({"a": FAIL, "b": FAIL}, {"a": PASS, "b": FAIL}, (2, 0, 0)),
        ({"a": RETRIED}, {"a": PASS}, (0, 0, 0)),
        (dict.fromkeys("abcdefghij", FAIL), dict.fromkeys("abcdefghij", PASS), (1, 0, 0)),
    ],
    ids=["two flakes", "a real failure too", "a retry", "an outage"],
)
def test_a_job_is_lost_only_if_flakes_alone_made_it_red(github, repo, look, first, second, red_lost_minutes):
    run = push(github, repo, replace(job(LINUX, first), duration=timedelta(minutes=7)))
    github.advance(timedelta(minutes=10))
    rerun(github, run, job(LINUX, second))
    assert totals(look()) == red_lost_minutes


def test_a_job_that_something_else_failed_is_not_put_down_to_its_retried_test(github, repo, look):
    push(github, repo, replace(job(a=RETRIED), conclusion="failure"))
    assert totals(look()) == (1, 0, 0)


def test_uploaded_jobs_are_red_by_their_reports(new_site, github, look, tmp_path):
    for attempt, outcome in enumerate([FAIL, PASS], 1):
        report = junit({"a": outcome})
        new_site.upload("acme/widgets", tmp_path, report, job="test", sha="abc", run="1", attempt=attempt)
    assert totals(look()) == (1, 1, 0)


def test_losses_fall_on_their_own_day(github, repo, look):
    run = push(github, repo, job(a=FAIL))
    rerun(github, run, job(a=PASS))
    github.advance(timedelta(days=3))
    assert [day.date for day in look().days if day.lost] == [run.jobs[0].completed_at.date()]


def test_a_decision_is_kept_until_the_data_changes_or_time_passes(new_site, github, repo, look):
    overviews = OverviewCache(new_site.warden)
    first = look(overviews)
    assert look(overviews) is first
    github.advance(FRESH_FOR)
    assert look(overviews).at > first.at


def test_a_slow_decision_is_renewed_while_the_last_one_is_shown(new_site, github, repo, look):
    overviews = OverviewCache(new_site.warden, quick_seconds=-1)
    look(overviews)
    flake(github, repo, times=1)
    overview = look(overviews)
    assert (overview.stale, overview.suspects) == (True, [])

    deadline = time.monotonic() + 60
    while overview.stale and time.monotonic() < deadline:
        overview = look(overviews)
    assert len(overview.suspects) == 1

    github.advance(USABLE_FOR)
    assert not look(overviews).stale


def test_the_first_reader_gets_a_decision_that_was_made_beforehand(new_site, github, repo, look):
    overviews = OverviewCache(new_site.warden)
    new_site.sync(repo)
    overviews.warm().join()
    github.advance(timedelta(minutes=1))
    assert look(overviews).at <= github.now() - timedelta(minutes=1)


def muted(name, attempts):
    """A green job, as the plugin reports it."""
    facts = {"attempts": attempts, "muted": "true"}
    told = "".join(f'<property name="flakewarden.{key}" value="{value}"/>' for key, value in facts.items())
    report = junit({"a": SKIP}).replace("<skipped/>", f"<skipped/><properties>{told}</properties>")
    return SandboxJob(name, artifacts=[SandboxArtifact("junit-{job_id}", {"junit.xml": report})])


def test_a_mute_gets_no_credit_where_the_jobs_own_retry_would_have_done(github, repo, look):
    def saved_with(*jobs):
        push(github, repo, *jobs)
        return sum(day.muted for day in look().days)

    assert saved_with(job(LINUX, a=RETRIED), job(WINDOWS, a=FAIL)) == 0
    assert saved_with(muted(LINUX, "failed,passed")) == 0
    assert saved_with(muted(LINUX, "failed,failed")) == 1
    assert saved_with(muted(WINDOWS, "failed,passed")) == 2
