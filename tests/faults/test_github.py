"""GitHub's ways of going wrong, one at a time."""

from datetime import timedelta

import pytest

from flakewarden.sandbox import faults
from tests.ci import PASS, RETRIED, TITLE, WINDOWS, flake, job, push


def five_flaky(github, repo):
    for _ in range(3):
        push(github, repo, job(tests={(f"suite_{number}", "test_it"): RETRIED for number in range(5)}))


def test_an_issue_opened_during_a_sync_does_not_hide_a_later_deletion(bot, github, repo):
    deleted = repo.open_issue(TITLE)
    github.fail(faults.before(lambda: repo.open_issue("A question")), path="/actions/runs$")
    bot.sync()
    deleted.delete()
    bot.sync()
    bot.set(GITHUB_TOKEN=None)
    assert bot("list", "--json").json["tests"] == []


def test_a_short_secondary_limit_is_waited_out(bot, github, repo):
    five_flaky(github, repo)
    fault = github.fail(faults.secondary_rate_limit(retry_after=1), method="POST", path="/issues$", skip=2)
    bot.sync()
    assert (fault.hits, len(repo.issues)) == (1, 5)


@pytest.mark.parametrize(("status", "retry_after"), [(403, 60), (429, None)])
def test_a_long_secondary_limit_ends_the_writes_and_the_next_sync_resumes(
    bot, github, repo, status, retry_after
):
    five_flaky(github, repo)
    github.fail(
        faults.secondary_rate_limit(status, retry_after=retry_after), method="POST", path="/issues$", skip=2
    )
    (error,) = bot.sync(status=1)["errors"]
    assert "rate limit" in error
    assert (len(repo.issues), github.writes[-1].status) == (2, status)
    bot.sync()
    assert len({issue.title for issue in repo.issues.values()}) == len(repo.issues) == 5


def test_a_stale_bots_close_enables_the_test_and_is_not_called_a_recovery(bot, github, repo):
    flake(github, repo)
    bot.sync()
    push(github, repo, job(test_slice=PASS))
    repo.issues[1].close("not_planned", by="stale[bot]")
    bot.sync()
    assert (bot.disabled(), repo.issues[1].comments) == ({}, [])
    assert "closed by someone else, so it is not known to be fixed" in bot.why("test_slice")["reason"]
    flake(github, repo)
    bot.sync()
    assert repo.issues[1].state == "open"


def test_a_create_that_times_out_after_landing_is_found_even_while_every_listing_lags(bot, github, repo):
    flake(github, repo)
    github.fail(faults.hang(landed=True), method="POST", path="/issues$")
    github.fail(faults.stale_page(), method="GET", path="/issues$", times=None)
    bot.sync(status=None)
    bot.lose_database()
    bot.sync()
    assert (len(repo.issues), list(bot.disabled())) == (1, ["test_slice"])


def test_a_close_that_a_listing_hides_from_an_empty_database_still_counts(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].close()
    bot.lose_database()
    github.fail(faults.stale_page(), method="GET", path="/issues$", times=2)
    bot.sync()
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["closed"]


def test_an_edit_that_landed_unanswered_still_gets_its_comment(bot, github, repo):
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS)
    github.fail(faults.server_error(landed=True), method="PATCH")
    bot.sync()
    assert len(repo.issues[1].comments) == 1


def widen_with(fault, bot, github, repo, **where):
    """Gives the issue, after a sync that widened it and met `fault`."""
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS, times=1)
    github.fail(fault, **(where or {"method": "POST", "path": "/comments$"}))
    bot.sync(status=None)
    return repo.issues[1]


@pytest.mark.parametrize(
    "fault", [faults.secondary_rate_limit(), faults.server_error(), faults.server_error(landed=True)]
)
def test_a_comment_that_is_refused_or_unanswered_ends_up_there_once(bot, github, repo, fault):
    issue = widen_with(fault, bot, github, repo)
    bot.sync()
    assert ["Disabled more widely" in comment.body for comment in issue.comments] == [True]
    github.requests.clear()
    bot.sync()
    assert not [it for it in github.requests if it.path.endswith("/comments")]


@pytest.mark.parametrize(
    "change", [lambda it: it.close(), lambda it: it.edit(labels=[*it.labels, "flakewarden: hold"])]
)
def test_a_refused_comment_is_dropped_once_a_person_has_changed_the_issue(bot, github, repo, change):
    issue = widen_with(faults.server_error(), bot, github, repo)
    change(issue)
    bot.sync()
    assert issue.comments == []


def test_the_comment_of_an_edit_that_failed_waits_for_the_edit(bot, github, repo):
    issue = widen_with(faults.server_error(), bot, github, repo, method="PATCH", times=2)
    bot.sync(status=1)
    assert issue.comments == []
    bot.sync()
    assert len(issue.comments) == 1


def test_a_comment_that_is_always_refused_is_given_up_after_a_day(bot, github, repo):
    widen_with(faults.refusal(403, "No"), bot, github, repo, method="POST", path="/comments$", times=None)
    for wait in (0, 1, 0):
        github.advance(timedelta(days=wait))
        bot.sync()
    assert sum(write.path.endswith("/comments") for write in github.writes) == 3


def test_a_cut_download_is_fetched_again(bot, github, repo):
    flake(github, repo, times=1)
    fault = github.fail(faults.cut_short(), path="^/blobs/")
    assert (bot.sync()["read"]["reports"], fault.hits) == (1, 1)
    assert not any("authorization" in map(str.lower, request.headers) for request in github.downloads)


def test_a_failed_download_does_not_show_its_signed_url(bot, github, repo):
    flake(github, repo, times=1)
    github.fail(faults.dropped_connection(), path="^/blobs/", times=None)
    ran = bot("sync")
    assert "The download failed" in ran.out
    assert "/blobs/" not in ran.out + ran.err


def test_a_transferred_issue_is_not_followed_into_its_new_repository(bot, github, repo):
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS, times=1)
    issue, other = repo.issues[1], github.add_repository("acme/other")
    github.fail(faults.before(lambda: issue.transfer(other)), method="GET", path="/issues/1$")
    github.requests.clear()
    bot.sync()
    assert (github.writes, bot.disabled()) == ([], {})


def test_the_list_follows_a_rename(bot, github, repo):
    repo.open_issue(TITLE, at=github.now() - timedelta(days=2))
    bot.sync()
    github.advance(timedelta(hours=1))
    bot.sync()
    repo.rename("acme/gadgets")
    assert "/acme/gadgets/" in bot("list", "--json").json["tests"][0]["url"]


def test_a_locked_issue_still_recovers(bot, github, repo):
    bot.policy('recover = { min_streak = 1, quiet = "1m" }')
    issue = repo.open_issue(TITLE, labels=["muted"])
    issue.lock()
    push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert (issue.state, issue.comments) == ("closed", [])


@pytest.mark.parametrize(
    ("change", "message"), [("archived", "is archived"), ("has_issues", "Turn issues on")]
)
def test_a_repository_that_takes_no_issues_says_why(bot, github, repo, change, message):
    flake(github, repo)
    setattr(repo, change, change == "archived")
    (error,) = bot.sync(status=1)["errors"]
    assert message in error


@pytest.mark.parametrize("trouble", ["rename", "not found"])
def test_trouble_during_an_edit_takes_no_test_off_the_list(bot, github, repo, trouble):
    bot.policy('publish.branch = "data"')
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS, times=1)
    rename = faults.before(lambda: repo.rename("acme/gadgets"))
    github.fail(
        rename if trouble == "rename" else faults.refusal(404, "Not Found"), method="GET", path="/issues/1$"
    )
    bot.sync(status=None)
    assert b"test_slice" in repo.file("disabled.json", "data")
    bot.sync()
    assert b"windows" in repo.file("disabled.json", "data")


def test_a_failed_look_for_owners_does_not_keep_an_issue_from_opening(bot, github, repo):
    flake(github, repo)
    fault = github.fail(faults.server_error(), path="test_views.py$", times=None)
    bot.sync()
    assert fault.hits
    assert len(repo.issues) == 1


def test_a_rate_limit_on_a_comment_ends_the_writes(bot, github, repo):
    five_flaky(github, repo)
    bot.sync()
    push(github, repo, job(WINDOWS, {(f"suite_{number}", "test_it"): RETRIED for number in range(5)}))
    github.fail(faults.secondary_rate_limit(), method="POST", path="/comments$")
    assert [action["result"] for action in bot.sync(status=1)["actions"]] == ["done"] + ["failed"] * 4


@pytest.mark.parametrize(("status", "message"), [(404, "with 404"), (403, "someone who can push")])
def test_a_writers_permission_that_cannot_be_read_gives_no_list(bot, github, repo, status, message):
    repo.open_issue(TITLE)
    bot.sync()
    github.fail(faults.refusal(status, "No"), path="/permission$")
    assert message in bot("export", status=1).err


@pytest.mark.parametrize("transferred", [False, True])
def test_an_issue_that_is_closed_and_then_goes_is_left_alone(bot, github, repo, transferred):
    issue, other = repo.open_issue(TITLE), github.add_repository("acme/other")
    bot.sync()
    issue.close()
    bot.sync("--dry-run")
    issue.transfer(other) if transferred else issue.delete()
    github.requests.clear()
    bot.sync()
    assert (bot.sync()["actions"], github.writes) == ([], [])
