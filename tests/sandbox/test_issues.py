from datetime import timedelta

import pytest

HOUR = timedelta(hours=1)


def numbers(api, **query):
    return [issue["number"] for issue in api.get("/issues", params=query).json()]


def test_pull_requests_are_listed_and_counted_as_issues(api, repo):
    repo.open_issue("Open")
    repo.open_issue("Closed").close()
    repo.open_pull_request("Proposed")

    assert ["pull_request" in issue for issue in api.get("/issues").json()] == [True, False]
    assert api.get(repo.url).json()["open_issues_count"] == 2


def test_issues_are_filtered_and_ordered(github, api, repo):
    first = repo.open_issue("First")
    repo.open_issue("Second")
    repo.open_issue("Third").close()
    github.advance(HOUR)
    first.comment("News")

    assert numbers(api, state="all", direction="asc") == [1, 2, 3]
    assert numbers(api, sort="updated") == [1, 2]
    assert numbers(api, since=api.get("/issues/1").json()["updated_at"]) == [1]
    assert api.get("/issues?state=shut").status_code == 422


def test_an_empty_body_is_null(api):
    assert api.post("/issues", json={"title": "Bare", "body": ""}).json()["body"] is None


@pytest.mark.parametrize(
    "change",
    [
        {"title": "x" * 257},
        {"title": " "},
        {"title": ["x"]},
        {"body": "x" * 65_537},
        {"labels": ["x" * 51]},
        {"labels": "muted"},
    ],
)
def test_a_write_past_githubs_limits_is_refused_whole(api, repo, change):
    issue = repo.open_issue("Before")
    sent = {"title": "After", "state": "closed", **change}

    assert api.post("/issues", json=sent).status_code == 422
    assert api.patch("/issues/1", json=sent).status_code == 422
    assert (list(repo.issues), issue.title, issue.state) == ([1], "Before", "open")


def test_a_write_at_githubs_limits_is_taken(api):
    assert api.post("/issues", json={"title": "é" * 256, "body": "é" * 65_536}).status_code == 201


@pytest.mark.parametrize(("body", "status"), [(b"{", 400), (b"[]", 422)])
def test_a_body_that_is_no_json_object_is_refused(api, body, status):
    assert api.post("/issues", content=body).status_code == status


def test_an_edit_changes_only_what_it_names_and_replaces_all_labels(api, repo):
    issue = repo.open_issue("Title", "Body", labels=["skipped", "mine"])

    api.patch("/issues/1", json={"labels": ["muted"]})

    assert (issue.title, issue.body, issue.labels) == ("Title", "Body", ["muted"])


def test_a_reason_counts_only_when_the_state_changes(api, repo):
    issue = repo.open_issue("Flaky")

    api.patch("/issues/1", json={"state": "closed", "state_reason": "not_planned"})
    api.patch("/issues/1", json={"state": "closed", "state_reason": "completed"})
    assert (issue.state_reason, issue.closed_by) == ("not_planned", "warden")

    assert api.patch("/issues/1", json={"state": "open"}).json()["closed_at"] is None
    assert issue.state_reason == "reopened"


def test_a_stranger_may_edit_only_their_own_and_loses_their_labels(github, repo, connect):
    comment = repo.open_issue("The maintainer's").comment("Mine")
    stranger = connect(github.personal_token("stranger"))

    assert stranger.post("/issues", json={"title": "Mine", "labels": ["muted"]}).json()["labels"] == []
    assert stranger.patch("/issues/2", json={"state": "closed"}).status_code == 200
    assert stranger.patch("/issues/1", json={"state": "closed"}).status_code == 403
    assert stranger.patch(f"/issues/comments/{comment.id}", json={"body": "Theirs"}).status_code == 403


@pytest.mark.parametrize(
    ("role", "permission"), [("admin", "admin"), ("maintain", "write"), ("triage", "read"), ("read", "read")]
)
def test_a_permission_is_coarser_than_its_role(api, repo, role, permission):
    repo.collaborators["ada"] = role

    reply = api.get("/collaborators/ada/permission").json()

    assert (reply["permission"], reply["role_name"]) == (permission, role)


def test_a_label_is_one_in_any_letter_case(api, repo):
    issue = repo.open_issue("Flaky")
    api.post("/labels", json={"name": "Module: CI/CD", "color": "ff0000"})

    assert api.post("/labels", json={"name": "module: ci/cd"}).json()["errors"][0]["code"] == "already_exists"
    api.patch("/issues/1", json={"labels": ["module: ci/cd", "MODULE: CI/CD", "new"]})
    assert issue.labels == ["Module: CI/CD", "new"]


def test_a_comment_is_edited_in_place(api, repo):
    issue = repo.open_issue("Flaky")

    api.patch(api.post("/issues/1/comments", json={"body": "One"}).json()["url"], json={"body": "Two"})

    assert [(comment.author, comment.body) for comment in issue.comments] == [("warden", "Two")]


def test_a_locked_or_full_issue_takes_no_comment(api, repo):
    repo.open_issue("Locked").lock()
    full = repo.open_issue("Full")
    for _ in range(2499):
        full.comment("Me too")

    replies = [api.post(f"/issues/{number}/comments", json={"body": "Hello"}) for number in (1, 2, 2)]

    assert [reply.status_code for reply in replies] == [403, 201, 403]


def test_a_deleted_issue_is_gone_and_its_number_is_not_reused(api, repo):
    repo.open_issue("Spam").delete()
    repo.open_issue("Next")

    assert api.get("/issues/1").status_code == 410
    assert numbers(api, state="all") == [2]


def test_a_transferred_issue_redirects_only_those_who_may_see_it(github, api, repo, connect):
    other = github.add_repository("acme/gadgets")
    other.open_issue("Earlier")
    repo.open_issue("Misplaced").transfer(other)

    reply = api.patch("/issues/1", json={"state": "closed"})

    assert (reply.status_code, reply.headers["Location"]) == (301, f"{other.url}/issues/2")
    assert api.get("/issues/1", follow_redirects=True).json()["title"] == "Misplaced"
    assert connect(github.actions_token(repo)).get("/issues/1").status_code == 404


def test_a_renamed_repository_redirects_reads_with_301_and_writes_with_307(api, repo):
    repo.open_issue("Old").close()
    repo.rename("acme/gadgets")

    read = api.get("/issues?state=closed", follow_redirects=True)
    write = api.post("/issues", json={"title": "New"}, follow_redirects=True)

    assert (read.history[0].status_code, len(read.json())) == (301, 1)
    assert (write.history[0].status_code, write.json()["url"]) == (307, f"{repo.url}/issues/2")


def test_an_archived_repository_is_read_only(api, repo):
    repo.archived = True
    assert api.get(repo.url).json()["archived"]
    assert api.post("/issues", json={"title": "Late"}).status_code == 403


def test_with_issues_disabled_only_pull_requests_remain(api, repo):
    repo.open_issue("Hidden")
    repo.open_pull_request("Proposed")
    repo.has_issues = False

    assert numbers(api) == [2]
    assert api.get("/issues/1").status_code == api.post("/issues", json={"title": "New"}).status_code == 410
