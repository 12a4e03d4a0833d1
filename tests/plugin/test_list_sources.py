import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from flakewarden_shared import sources
from flakewarden_shared.disabled_list import parse
from flakewarden_shared.sources import ListError
from tests.plugin.project import disabled_list, entry

LIST = disabled_list(entry("test_listed"), entry("test_café"))
SOURCE = "def test_listed(): assert False"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        if self.path == "/silent":
            self.rfile.read()  # until the client gives up
            return
        if self.server.troubles:
            self.server.troubles.pop()(self)
            return
        self.send_response({"/list": 200, "/moved": 302}.get(self.path, 401))
        self.send_header("Location", "/list")
        self.end_headers()
        self.wfile.write(LIST.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("FLAKEWARDEN_LIST_TOKEN", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.troubles = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_url_is_fetched_once_for_all_workers_with_the_token(project, server):
    project.write("test_it.py", SOURCE)
    env = {"FLAKEWARDEN_LIST": f"{server.url}/list", "FLAKEWARDEN_LIST_TOKEN": "sesame\n"}
    run = project.run("-n1", plugins=["xdist"], env=env)
    assert run.skipped == {"test_listed"}
    assert server.requests == [("/list", "Bearer sesame")]


def test_a_refused_list_is_a_warning_without_secrets_and_every_test_runs(project, server):
    project.write("test_it.py", SOURCE)
    run = project.run(f"--flakewarden-list={server.url}/private?key=sesame", "-Werror")
    assert (run.status, run.failed) == (1, {"test_listed"})
    assert f"warning: the list {server.url}/private is not used, so every test runs" in run.output
    assert "answered 401. Check the URL and FLAKEWARDEN_LIST_TOKEN" in run.output
    assert "sesame" not in run.output


def test_without_its_list_a_rerun_disabled_job_warns_and_repeats_nothing(project):
    project.write("test_it.py", SOURCE)
    run = project.run("--flakewarden-list=missing.json", "--flakewarden-rerun-disabled")
    assert (run.status, run.names) == (0, set())
    assert "missing.json is not used, so no test is rerun: it cannot be read" in run.output


def test_a_token_from_a_file_does_not_follow_a_redirect(server, project, monkeypatch):
    monkeypatch.setenv("FLAKEWARDEN_LIST_TOKEN_FILE", str(project.write("token", "sesame\n")))
    assert sources.fetch(f"{server.url}/moved", os.environ) == LIST.encode()
    assert server.requests == [("/moved", "Bearer sesame"), ("/list", None)]


def test_a_malformed_token_is_not_quoted(server, monkeypatch):
    monkeypatch.setenv("FLAKEWARDEN_LIST_TOKEN", "open\nsesame")
    with pytest.raises(ListError, match="FLAKEWARDEN_LIST_TOKEN") as raised:
        sources.fetch(f"{server.url}/list", os.environ)
    assert "sesame" not in str(raised.value)


def answering(status, headers=()):
    def trouble(handler):
        handler.send_response(status)
        for header in headers:
            handler.send_header(*header)
        handler.end_headers()

    return trouble


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(sources.time, "sleep", slept.append)
    return slept


@pytest.mark.parametrize(
    ("trouble", "pause"),
    [
        (answering(429), 0.5),
        (answering(503, [("Retry-After", "3")]), 3),
        (answering(403, [("Retry-After", "3600")]), 10),
        (answering(502, [("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")]), 0.5),
        (answering(200, [("Content-Length", "100")]), 0.5),
        (lambda handler: None, 0.5),
    ],
)
def test_a_passing_failure_is_tried_again(server, pauses, trouble, pause):
    server.troubles = [trouble]
    assert sources.fetch(f"{server.url}/list", {}) == LIST.encode()
    assert pauses == [pause]


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (404, 1)])
def test_a_lasting_failure_is_given_up(server, pauses, status, tries):
    server.troubles = [answering(status)] * 5
    with pytest.raises(ListError, match=f"answered {status}"):
        sources.fetch(f"{server.url}/list", {})
    assert len(server.requests) == tries


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(ListError, match="timed out"):
        sources.fetch(f"{server.url}/silent", os.environ)


def test_an_oversized_answer_is_refused(server, monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEGABYTES", 0)
    with pytest.raises(ListError, match="larger than 0 MB"):
        sources.fetch(f"{server.url}/list", os.environ)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_the_list_reads_the_same_however_it_was_saved(encoding):
    listed = parse(f"{LIST}\r\n".encode(encoding), ["linux"])
    assert [found.name for found in listed.entries] == ["test_listed", "test_café"]


def test_a_list_that_is_not_unicode_is_refused_with_the_cure():
    with pytest.raises(ListError, match="Save it as UTF-8"):
        parse(LIST.encode("cp1252"), ["linux"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        (LIST[:-20], "not JSON"),
        ("[" * 100_000, "not JSON"),
        (json.dumps({"test_listed (test_it)": ["", []]}), "not a disabled list"),
        (json.dumps({"version": 2, "tests": []}), "version is 2.*Upgrade"),
        (disabled_list(entry("test_a"), "test_b"), 'entry 2 needs a "suite"'),
        (disabled_list(entry("test_a", "ignore")), 'entry 1 needs the "action"'),
        (disabled_list(entry("test_a") | {"platforms": "linux"}), 'list of "platforms"'),
        (disabled_list(entry("test_a", issue="12")), "not a number"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_list_is_refused_whole_with_the_cause(text, cause):
    with pytest.raises(ListError, match=cause):
        parse(text.encode(), ["linux"])
