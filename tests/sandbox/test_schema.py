"""Replies and webhooks against the models generated from GitHub's own OpenAPI description."""

import json
from datetime import timedelta

import pytest
from githubkit_schemas.v2022_11_28 import models
from pydantic import TypeAdapter

from flakewarden.sandbox import SandboxArtifact, SandboxJob, webhooks
from flakewarden.sandbox.api.routing import match
from flakewarden.sandbox.routes import ROUTES


def validate(body, model):
    TypeAdapter(model).validate_json(body, strict=True, extra="forbid")


def test_every_route_answers_as_githubs_schema_says(github, repo, api, app, as_app, connect):
    def check(reply, model):
        assert reply.is_success, reply.text
        validate(reply.content, model)
        assert reply.json()  # an empty list would fit any model
        assert not isinstance(reply.json(), dict) or reply.json().get("total_count") != 0
        return reply.json()

    root = connect(github.token, github.url)
    check(root.get("/user"), models.PublicUser)
    check(root.get("/repos/acme/widgets"), models.FullRepository)
    check(api.get("/collaborators/maintainer/permission"), models.RepositoryCollaboratorPermission)

    pull = repo.open_pull_request("Mend it", labels=["bug"])
    repo.open_pull_request("Mend it too", fork=True).close()
    check(api.get("/pulls?state=all"), list[models.PullRequestSimple])

    run = repo.add_run(
        [SandboxJob("test", "failure", artifacts=[SandboxArtifact("junit", b"x")])], pull_request=pull
    )
    run.rerun([SandboxJob("test", duration=timedelta(hours=1))], status="in_progress")
    runs, artifact = f"/actions/runs/{run.id}", f"/actions/artifacts/{run.artifacts[0].id}"
    check(api.get("/actions/runs"), models.ReposOwnerRepoActionsRunsGetResponse200)
    check(api.get(f"{runs}/jobs?filter=all"), models.ReposOwnerRepoActionsRunsRunIdJobsGetResponse200)
    check(api.get(f"{runs}/artifacts"), models.ReposOwnerRepoActionsRunsRunIdArtifactsGetResponse200)
    check(api.get("/actions/artifacts"), models.ReposOwnerRepoActionsArtifactsGetResponse200)
    assert api.get(f"{artifact}/zip").status_code == 302
    assert api.get(f"/actions/jobs/{run.jobs[0].id}/logs").status_code == 302
    failed = f"/actions/runs/{repo.add_run([SandboxJob('test', 'failure')]).id}"
    validate(api.post(f"{failed}/rerun-failed-jobs").content, models.EmptyObject)
    check(api.get(failed), models.WorkflowRun)

    check(api.post("/issues", json={"title": "Flaky", "labels": ["bug"]}), models.Issue)
    check(api.patch("/issues/3", json={"state": "closed", "body": "Text"}), models.Issue)
    check(api.get("/issues/3"), models.Issue)
    check(api.get("/issues/3/events"), list[models.IssueEvent])
    check(api.get("/issues?state=all"), list[models.Issue])
    comment = check(api.post("/issues/3/comments", json={"body": "Hello"}), models.IssueComment)
    check(api.patch(comment["url"], json={"body": "Bye"}), models.IssueComment)
    check(api.get("/issues/3/comments"), list[models.IssueComment])
    check(api.post("/labels", json={"name": "muted"}), models.Label)
    check(api.get("/labels/muted"), models.Label)

    file = check(api.get("/contents/README.md"), models.ContentFile)
    check(api.get(file["git_url"]), models.Blob)
    check(api.put("/contents/a.txt", json={"message": "Add", "content": "YQ=="}), models.FileCommit)
    entry = {"path": "a.txt", "mode": "100644", "content": "a"}
    tree = check(api.post("/git/trees", json={"tree": [entry]}), models.GitTree)
    commit = check(api.post("/git/commits", json={"message": "Add", "tree": tree["sha"]}), models.GitCommit)
    check(api.post("/git/refs", json={"ref": "refs/heads/data", "sha": commit["sha"]}), models.GitRef)
    check(api.get("/git/ref/heads/data"), models.GitRef)

    # The schema names a few permissions and allows others, which `extra="forbid"` would call invented.
    app.permissions = {"checks": "write", "issues": "write"}
    installation = f"/app/installations/{app.install(repo).id}"
    check(as_app.get("/app"), models.Integration)
    check(as_app.get("/app/installations"), list[models.Installation])
    check(as_app.get("/repos/acme/widgets/installation"), models.Installation)
    bot = connect(check(as_app.post(f"{installation}/access_tokens"), models.InstallationToken)["token"])
    check(bot.get(f"{github.url}/installation/repositories"), models.InstallationRepositoriesGetResponse200)
    github.manifest_codes["code"] = app
    check(root.post("/app-manifests/code/conversions"), models.AppManifestsCodeConversionsPostResponse201)

    verdict = {"conclusion": "success", "output": {"title": "Fine", "summary": "All explained"}}
    url = check(bot.post("/check-runs", json={"name": "tests", "head_sha": pull.sha}), models.CheckRun)["url"]
    check(bot.patch(url, json=verdict), models.CheckRun)
    check(bot.get(f"/commits/{pull.sha}/check-runs"), models.ReposOwnerRepoCommitsRefCheckRunsGetResponse200)

    checked = {match(ROUTES, request)[0] for request in github.requests}
    assert [route.view.__name__ for route in ROUTES if route not in checked] == []


def test_errors_are_as_githubs_schema_says(api, repo):
    validate(api.get("/issues/1").content, models.BasicError)

    # Real errors carry `status` too, which the schema gives only to the basic kind.
    invalid = api.post("/issues", json={}).json()
    assert invalid.pop("status") == "422"
    validate(json.dumps(invalid), models.ValidationError)

    repo.rename("acme/gadgets")
    validate(api.get("/issues").content, models.BasicError)


def test_the_schema_refuses_an_invented_field(api):
    label = api.post("/labels", json={"name": "muted"}).json()

    with pytest.raises(ValueError, match="invented"):
        validate(json.dumps({**label, "invented": 1}), models.Label)


def test_every_webhook_is_as_githubs_schema_says(repo, app):
    installation = app.install(repo)
    issue, pull = repo.open_issue("Flaky", labels=["bug"]), repo.open_pull_request("Mend it")
    closed = repo.open_issue("Mended")
    closed.close()
    run = repo.add_run([SandboxJob("test")], pull_request=pull)

    for webhook, model in [
        (webhooks.ping(app), models.WebhookPing),
        (webhooks.workflow_run(installation, run), models.WebhookWorkflowRunCompleted),
        (webhooks.issues(installation, issue), models.WebhookIssuesOpened),
        (webhooks.issues(installation, issue, "edited"), models.WebhookIssuesEdited),
        (webhooks.issues(installation, closed, "closed"), models.WebhookIssuesClosed),
        (webhooks.pull_request(installation, pull), models.WebhookPullRequestOpened),
        (webhooks.installation(installation), models.WebhookInstallationCreated),
        (webhooks.installation(installation, "deleted"), models.WebhookInstallationDeleted),
        (
            webhooks.installation_repositories(installation, added=[repo]),
            models.WebhookInstallationRepositoriesAdded,
        ),
        (
            webhooks.installation_repositories(installation, removed=[repo]),
            models.WebhookInstallationRepositoriesRemoved,
        ),
    ]:
        validate(webhook.body, model)
