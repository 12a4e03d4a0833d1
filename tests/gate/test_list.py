import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.gate.build import list_of, runner
from tests.reports.build import FAILURE, case, suite

FAILS = runner(suite(case("flaky", FAILURE)))


@pytest.fixture
def serve():
    """Starts servers that give one answer, and remember the Authorization headers that they saw."""
    servers = []

    def start(status=200, body="", location=None):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append(self.headers["Authorization"])
                self.send_response(status)
                if location:
                    self.send_header("Location", location)
                self.end_headers()
                self.wfile.write(body.encode())

        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}/list", seen

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_list_reads_the_same_however_it_was_saved(gate, encoding):
    Path("saved.json").write_text(list_of("flaky").replace(", ", ",\r\n"), encoding=encoding)
    assert gate(FAILS, disabled_list="saved.json").passed


@pytest.mark.parametrize(
    "content",
    [
        "",
        list_of("flaky")[:-20],
        list_of("flaky").replace('"version": 1', '"version": 2'),
        list_of("flaky", {"name": "other", "platforms": "linux"}),
        '{"flaky (s)": ["https://git.test/12", []]}',
        "[]",
    ],
    ids=["empty", "cut", "newer", "bad entry", "pytorch", "array"],
)
def test_a_list_that_cannot_be_trusted_forgives_nothing(gate, content):
    Path("bad.json").write_text(content)
    verdict = gate(FAILS, disabled_list="bad.json")
    assert not verdict.passed
    assert verdict.warnings[0].endswith("Nothing is forgiven.")


@pytest.mark.parametrize("location", [None, "missing.json", "http://"])
def test_a_green_run_passes_without_its_list(gate, location):
    verdict = gate(runner(suite(case("sound")), 0), disabled_list=location)
    assert (verdict.passed, len(verdict.warnings)) == (True, 1)


def test_the_token_goes_to_the_lists_server_and_no_further(gate, serve):
    storage, storage_saw = serve(body=list_of("flaky"))
    url, server_saw = serve(302, location=storage)
    assert gate(FAILS, disabled_list=url, environ={"FLAKEWARDEN_LIST_TOKEN": "secret\n"}).passed
    assert (server_saw, storage_saw) == (["Bearer secret"], [None])


def test_the_token_may_be_in_a_file(gate, serve):
    Path("token").write_text("secret\r\n", encoding="utf-8-sig")
    url, saw = serve(body=list_of("flaky"))
    gate(FAILS, disabled_list=url, environ={"FLAKEWARDEN_LIST_TOKEN_FILE": "token"})
    assert saw == ["Bearer secret"]


def test_a_refusal_names_the_token_variable(gate, serve):
    url, _ = serve(401, body=list_of("flaky"))
    verdict = gate(FAILS, disabled_list=url)
    assert not verdict.passed
    assert "answered 401. Check the URL and FLAKEWARDEN_LIST_TOKEN" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("pull_request", "forgiven"),
    [
        ({"title": "Fixes #12", "body": None}, False),
        ({"body": "It resolves: ACME/widgets#12."}, False),
        ({"body": "closed https://github.com/acme/widgets/issues/12"}, False),
        ({"body": "Fixes #123, see #12, prefixes #12, fixes other/repo#12"}, True),
        ({"body": "<!-- e.g. Fixes #12 -->"}, True),
        (None, True),
    ],
)
def test_a_pull_request_must_pass_the_tests_that_it_says_it_fixes(gate, pull_request, forgiven):
    Path("event.json").write_text(json.dumps({"pull_request": pull_request}))
    second_issue = {"name": "flaky", "issue": 99}
    assert gate(FAILS, "flaky", second_issue, environ={"GITHUB_EVENT_PATH": "event.json"}).passed is forgiven
