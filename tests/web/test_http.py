"""The list, uploads, metrics, and who may have them."""

import io
import socket
import tempfile
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import faults, webhooks
from flakewarden.web import lists, server
from tests.bot import API_TOKEN
from tests.ci import LINUX, RETRIED, SUITE, TITLE, flake, junit
from tests.service.running import LIST, READER, REPORTS, UPLOADER, dump, eventually, hurry, in_threads

REPORT, JOB = junit({"test_slice": RETRIED}), {"job": LINUX, "sha": "4f2a9c1"}
FOR_VIEWERS = ("/", "/metrics", "/docs", "/openapi.json")


@pytest.fixture(autouse=True)
def _no_waiting(bot, monkeypatch):
    hurry(bot, monkeypatch)
    monkeypatch.setattr(lists, "_FRESH_SECONDS", 0)


def test_the_server_gives_the_list_that_export_does(bot, repo, installation):
    repo.open_issue(TITLE, "Platforms: linux")
    with in_threads(bot) as client:
        served = {
            form: client.get(LIST, params={"format": form}, headers=READER).json()
            for form in ("flakewarden", "pytorch", "pytorch-condensed")
        }
    for form, data in served.items():
        assert data | {"generated_at": ""} == bot("export", "--format", form).json | {"generated_at": ""}
    assert list(served["pytorch"]) == [f"test_slice ({SUITE})"]


def test_the_etag_changes_with_the_list_and_not_with_each_read(bot, github, repo, installation):
    issue = repo.open_issue(TITLE)
    with in_threads(bot) as client:
        known = READER | {"If-None-Match": client.get(LIST, headers=READER).headers["etag"]}
        github.advance(timedelta(minutes=5))
        bot.sync()
        assert client.get(LIST, headers=known).status_code == 304

        issue.close()
        bot.sync()
        assert client.get(LIST, headers=known).json()["tests"] == []


def test_the_list_is_served_through_an_outage_and_a_restart(bot, github, repo, installation):
    repo.open_issue(TITLE)
    bot.sync()
    github.fail(faults.server_error(), times=None)
    with in_threads(bot) as client:
        assert client.disabled() == ["test_slice"]
        assert client.get("/healthz").status_code == 200


def test_no_list_is_served_before_the_issues_were_read_whole(bot, github, repo, installation):
    repo.open_issue(TITLE)
    github.fail(faults.server_error(), path="/permission$", times=None)
    with in_threads(bot) as client:
        assert client.get(LIST, headers=READER).status_code == 503
        assert client.get("/api/repos/acme/unknown/disabled", headers=READER).status_code == 404


def test_the_list_of_a_repository_that_is_no_longer_synced_is_withdrawn(bot, github, repo):
    repo.open_issue(TITLE)
    github.add_repository("acme/other")
    bot("sync", "--repo", "acme/widgets", "--repo", "acme/other")
    bot.set(GITHUB_REPOSITORY="acme/other")
    with in_threads(bot) as client:
        assert client.get(LIST, headers=READER).status_code == 404


@pytest.mark.both_databases
def test_uploads_count_once_and_lead_to_an_issue(bot, repo, installation):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("reports/junit.xml", REPORT)
    with in_threads(bot) as client:
        receipts = [
            client.post(REPORTS, params=JOB | {"sha": sha}, content=body, headers=UPLOADER).json()
            for sha, body in [("a1", REPORT), ("a1", REPORT), ("b2", archive.getvalue()), ("c3", REPORT)]
        ]
        assert [(it["stored"], it["results"]) for it in receipts] == [
            (True, 1),
            (False, 1),
            (True, 1),
            (True, 1),
        ]
        eventually(lambda: client.disabled() == ["test_slice"])
    assert repo.issues[1].body.startswith("Platforms: linux")


@pytest.mark.parametrize("named", ["acme/widgets", "acme/gadgets"])
def test_after_a_rename_uploads_and_the_list_go_by_either_name(bot, github, repo, installation, named):
    bot.sync()
    repo.rename("acme/gadgets")
    bot.set(GITHUB_REPOSITORY=named)
    with in_threads(bot) as client:
        for sha, name in [("a1", "widgets"), ("b2", "gadgets"), ("c3", "widgets")]:
            url = f"/api/repos/acme/{name}/reports"
            client.post(url, params=JOB | {"sha": sha}, content=REPORT, headers=UPLOADER).raise_for_status()
        eventually(
            lambda: client.disabled("acme/widgets") == client.disabled("acme/gadgets") == ["test_slice"]
        )


def test_a_bad_request_gets_a_clear_refusal_and_changes_nothing(
    bot, github, repo, installation, database_url
):
    bot.set(FLAKEWARDEN_MAX_UPLOAD_MIB=1)
    event = webhooks.issues(installation, repo.open_issue(TITLE))
    large = b" " * (2**20 + 1)

    def hook(webhook, **changed):
        return {"url": "/webhooks/github", "content": webhook.body, "headers": webhook.headers} | changed

    def upload(**changed):
        return {"url": REPORTS, "params": JOB, "content": REPORT, "headers": UPLOADER} | changed

    cases = [
        (hook(replace(event, secret="a guess")), 401, "signature"),
        (hook(event, content=event.body + b" "), 401, "signature"),
        (hook(event, headers={"X-GitHub-Event": "issues"}), 401, "signature"),
        (hook(event, headers={"X-Hub-Signature-256": "é".encode()}), 401, "signature"),
        (hook(replace(event, event="")), 400, "X-GitHub-Event"),
        (hook(replace(event, body=b"payload=%7B%7D")), 400, "application/json"),
        (hook(replace(event, body=b"[]")), 400, "not a GitHub event"),
        (hook(replace(event, event="workflow_run")), 400, "workflow_run"),
        (hook(replace(event, body=event.body.replace(b'"acme/widgets"', b'"../app"'))), 400, "full_name"),
        (hook(replace(event, body=large * 25)), 413, "25 MiB"),
        (upload(headers={}), 401, "FLAKEWARDEN_UPLOAD_TOKEN"),
        (upload(headers=READER), 401, "FLAKEWARDEN_UPLOAD_TOKEN"),
        (upload(headers={"Authorization": "Bearer é".encode()}), 401, "FLAKEWARDEN_UPLOAD_TOKEN"),
        (upload(content=b""), 400, "Nothing was stored"),
        (upload(content=b"<testsuite><testcase"), 400, "Nothing was stored"),
        (upload(content=b"PK\x03\x04 cut short"), 400, "Nothing was stored"),
        (upload(content=large), 413, "1 MiB"),
        (upload(content=iter([large])), 413, "1 MiB"),  # with no Content-Length
        (upload(params={"job": LINUX}), 400, "sha is missing"),
        (upload(params=JOB | {"brnach": "fix"}), 400, "brnach is unknown"),
        (upload(params=JOB | {"at": "yesterday"}), 400, "at is not valid"),
        (upload(params=JOB | {"started_at": "2999-01-01T00:00:00Z"}), 400, "after the job's end"),
        (upload(params=JOB | {"attempt": 0}), 400, "attempt"),
        (upload(url="/api/repos/acme/wigdets/reports"), 404, "acme/wigdets"),
        (upload(url="/api/repos/acme/a%00b/reports"), 400, "not a repository"),
    ]
    with in_threads(bot) as client:
        before, writes = dump(database_url), len(github.writes)
        for request, status, words in cases:
            answer = client.post(**request)
            assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text
        assert client.get(LIST, headers=UPLOADER).status_code == 401
        assert client.get(LIST, params={"format": "xml"}, headers=READER).status_code == 400
        assert client.metric("queued_tasks") == 0
    assert (dump(database_url), len(github.writes)) == (before, writes)


def test_a_client_that_leaves_or_stalls_puts_no_traceback_in_the_log(bot, installation, monkeypatch, caplog):
    monkeypatch.setattr(server, "_GRACE_SECONDS", 0.2)

    def half_sent(client, path):
        connection = socket.create_connection((client.base_url.host, client.base_url.port))
        head = f"POST {path} HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
        connection.sendall(head.encode())
        assert b"100 Continue" in connection.recv(99)
        return connection

    with in_threads(bot) as client:
        for path in ("/login", "/webhooks/github"):
            half_sent(client, path).close()
        stalled = half_sent(client, "/webhooks/github")
    stalled.close()
    assert "Traceback" not in caplog.text


def test_a_folder_that_cannot_be_written_is_no_bug_and_loses_nothing(
    bot, github, repo, installation, monkeypatch, caplog
):
    flake(github, repo)
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(bot.folder / "missing"))
        with in_threads(bot) as client:
            assert client.post(REPORTS, params=JOB, content=REPORT, headers=UPLOADER).status_code == 503
    assert "free space" in caplog.text
    assert "Traceback" not in caplog.text
    assert bot.sync()["read"]["runs"] == 3


def test_with_its_secrets_set_only_health_and_the_login_answer_a_stranger(bot, installation):
    with in_threads(bot) as client:
        paths = client.get("/openapi.json", headers=READER).json()["paths"]
        routes = [(method, path) for path in paths for method in paths[path]]
        answered = [
            path
            for method, path in routes + [("get", path) for path in (*FOR_VIEWERS, "/repos/acme/widgets")]
            if client.request(method, path.format(owner="acme", repo="widgets")).status_code != 401
        ]
        assert (len(routes), answered) == (5, ["/healthz"])
        assert all(path in client.get("/docs", headers=READER).text for path in paths)

        client.post("/login", data={"token": API_TOKEN})
        assert [client.get(path).status_code for path in FOR_VIEWERS] == [200] * 4
        assert '/docs">API reference' in client.get("/").text


def test_a_route_whose_secret_is_unset_is_off(bot):
    unsigned = webhooks.Webhook("ping", b"{}", secret="")
    with in_threads(bot, loopback=False) as client:
        answers = [
            client.post("/webhooks/github", content=unsigned.body, headers=unsigned.headers),
            client.post(REPORTS, params=JOB, content=REPORT, headers={"Authorization": "Bearer None"}),
            *map(client.get, (LIST, *FOR_VIEWERS)),
        ]
    assert {answer.status_code for answer in answers} == {404}


def test_with_no_token_only_this_machine_sees_the_dashboard_and_metrics(bot):
    with in_threads(bot) as client:
        for path in FOR_VIEWERS:
            assert client.get(path).status_code == 200
            assert client.get(path, headers={"Host": "flakes.example.com"}).is_client_error
            assert client.get(path, headers={"X-Forwarded-For": "203.0.113.7"}).is_client_error
        assert client.get("/healthz", headers={"X-Forwarded-For": "203.0.113.7"}).status_code == 200


def test_metrics_tell_the_last_sync_the_backlog_the_rate_limit_and_what_is_disabled(
    bot, github, repo, installation
):
    repo.open_issue(TITLE, labels=["muted"])
    flake(github, repo, times=2)
    github.fail(faults.server_error(), path=f"/runs/{min(repo.runs)}/jobs", times=None)
    began, label = github.now().timestamp(), 'repository="acme/widgets"'
    with in_threads(bot) as client:
        assert (
            began - 1 <= client.metric(f"last_sync_timestamp_seconds{{{label}}}") <= github.now().timestamp()
        )
        assert client.metric(f"unread_runs{{{label}}}") == 1
        assert client.metric(f"rate_limit_remaining{{{label}}}") == github.rate_limit
        assert client.metric(f'disabled_tests{{action="mute",{label}}}') == 1
        assert client.metric(f'disabled_tests{{action="skip",{label}}}') == 0
