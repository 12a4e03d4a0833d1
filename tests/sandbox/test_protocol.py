"""What holds for every route: tokens, paging, the rate limit, and the server under them."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx
import pytest
from github import Auth, Github

from flakewarden.sandbox import Sandbox, faults


@pytest.mark.parametrize("token", [None, "ghp_wrong"])
def test_a_missing_or_wrong_token_is_refused(repo, connect, token):
    assert connect(token).get("/issues").status_code == 401


@pytest.mark.parametrize("path", ["/nowhere", "/repos/acme/unknown", "/repositories/1"])
def test_what_does_not_exist_is_not_found(github, api, path):
    assert api.get(github.url + path).status_code == 404


def test_another_version_of_the_api_is_refused(api):
    assert api.get("/issues", headers={"X-GitHub-Api-Version": "2022-11-28"}).status_code == 200
    assert api.get("/issues", headers={"X-GitHub-Api-Version": "2020-01-01"}).status_code == 400


def test_requests_are_logged_and_writes_told_apart(github, api):
    api.get("/issues?state=all")
    api.post("/issues", json={})

    assert [(each.method, each.path, each.query, each.status) for each in github.requests] == [
        ("GET", "/repos/acme/widgets/issues", {"state": "all"}, 200),
        ("POST", "/repos/acme/widgets/issues", {}, 422),
    ]
    assert github.writes == github.requests[1:]


def test_links_lead_through_all_pages_and_keep_the_query(api, repo):
    for _ in range(5):
        repo.open_issue("Closed").close()

    pages = [api.get("/issues?state=closed&per_page=2")]
    while "next" in pages[-1].links:
        pages.append(api.get(pages[-1].links["next"]["url"]))

    assert [[issue["number"] for issue in page.json()] for page in pages] == [[5, 4], [3, 2], [1]]
    assert pages[0].links["last"]["url"] == pages[-1].url


@pytest.mark.parametrize(("query", "size"), [("", 30), ("per_page=500", 100), ("per_page=x&page=0", 30)])
def test_a_page_holds_30_by_default_and_100_at_most(api, repo, query, size):
    for _ in range(101):
        repo.open_issue("One of many")

    assert len(api.get(f"/issues?{query}").json()) == size


def test_the_rate_limit_counts_down_refuses_and_refills_at_its_reset(github, api):
    github.rate_limit = 2

    replies = [api.get("/issues"), api.get("/issues/1"), api.get("/issues")]

    assert [reply.status_code for reply in replies] == [200, 404, 403]
    assert [reply.headers["x-ratelimit-remaining"] for reply in replies] == ["1", "0", "0"]
    github.advance(
        timedelta(seconds=int(replies[2].headers["x-ratelimit-reset"]) - github.now().timestamp() + 1)
    )
    assert api.get("/issues").headers["x-ratelimit-remaining"] == "4999"


def test_the_date_header_follows_the_sandboxs_clock(github, api):
    before = github.now()
    github.advance(timedelta(days=3, seconds=1))

    assert (parsedate_to_datetime(api.get("/issues").headers["Date"]) - before).days == 3


def test_pygithub_works_against_an_enterprise_prefix(connect):
    with Sandbox(prefix="/api/v3") as github:
        repo = github.add_repository("acme/widgets")
        issues = [repo.open_issue("One"), repo.open_issue("Two")]
        client = Github(
            base_url=github.url, auth=Auth.Token(github.token), per_page=1, seconds_between_requests=None
        )

        listed = client.get_repo("acme/widgets").get_issues(direction="asc")

        assert [issue.html_url for issue in listed] == [issue.html_url for issue in issues]
        assert github.requests[0].path == "/repos/acme/widgets"
        assert connect().get(issues[0].html_url).status_code == 200
        assert connect(github.token, github.web_url).get("/user").status_code == 404


def test_writers_at_once_lose_nothing(github, repo, connect):
    def write(client):
        return [client.post("/issues", json={"title": "Mine"}).json()["number"] for _ in range(10)]

    with ThreadPoolExecutor(8) as pool:
        batches = list(pool.map(write, [connect(github.token) for _ in range(8)]))

    assert sorted(number for batch in batches for number in batch) == list(range(1, 81))
    assert github.rate_limit == 5000 - 80


def test_a_write_that_was_cut_off_on_its_way_never_lands(github, repo):
    head = f"POST /repos/acme/widgets/issues HTTP/1.1\r\nAuthorization: token {github.token}"
    with socket.create_connection(("127.0.0.1", urlsplit(github.url).port)) as client:
        client.sendall(f'{head}\r\nContent-Length: 99\r\n\r\n{{"title": "Cut"}}'.encode())
        client.shutdown(socket.SHUT_WR)

        assert client.recv(1) == b""
    assert not repo.issues


def test_stopping_ends_a_request_that_hangs(connect):
    arrived = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with Sandbox() as github:
            github.pick_fault = lambda _: arrived.set() or faults.hang()
            reply = pool.submit(connect(github.token, github.url).get, "/user")
            assert arrived.wait(5)

        assert isinstance(reply.exception(), httpx.RemoteProtocolError)


def test_a_crash_in_the_sandbox_is_raised_when_it_stops(connect):
    with pytest.raises(ExceptionGroup) as raised, Sandbox() as github:  # noqa: PT012
        github.fail(faults.before(lambda: 1 / 0))
        connect(github.token, github.url).get("/user")

    assert raised.group_contains(ZeroDivisionError)
