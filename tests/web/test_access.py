import socket
from datetime import timedelta

import httpx
import pytest
from pydantic import SecretStr

from tests.service.running import NO_TLS
from tests.web.site import TOKEN, open_site


@pytest.fixture
def client():
    with httpx.Client(headers={"Accept": "text/html"}, verify=NO_TLS, trust_env=False, timeout=60) as client:
        yield client


def sign_in(client, site, *, headers=None, **fields):
    return client.post(f"{site.url}/login", data={"token": TOKEN} | fields, headers=headers)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Authorization": "Bearer"},
        {"Authorization": "Bearer guess"},
        {"Authorization": "Bearer é".encode()},
        {"Authorization": f"Basic {TOKEN}"},
        {"Cookie": f"flakewarden_session={TOKEN}"},
        {"Cookie": "flakewarden_session=é.é.é".encode()},
    ],
)
def test_no_page_tells_a_stranger_anything(client, site, headers):
    for url in (site.url, site.repository(), site.repository("acme/missing"), site.test("test_cache")):
        response = client.get(url, headers=headers)
        assert response.status_code == 401
        assert "<table" not in response.text


def test_a_token_in_the_address_is_not_taken(client, site):
    assert client.get(f"{site.url}/?token={TOKEN}").status_code == 401


def test_the_cookie_does_not_hold_the_token_and_is_kept_from_scripts(client, site):
    cookie = sign_in(client, site, token=f" {TOKEN}\n").headers["set-cookie"]
    assert TOKEN not in cookie
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert client.get(site.url).status_code == 200


def test_the_cookie_is_secure_behind_a_public_https_address(client, github, database_url):
    with open_site(github, database_url, public_url="https://ci.example") as site:
        assert "Secure" in sign_in(client, site, headers={"Host": "ci.example"}).headers["set-cookie"]
        assert "Secure" not in sign_in(client, site).headers["set-cookie"]


def test_a_session_outlives_a_restart_but_not_a_new_token_or_two_weeks(client, github, database_url):
    with open_site(github, database_url) as site:
        sign_in(client, site)
    with open_site(github, database_url, token="another") as site:
        assert client.get(site.url).status_code == 401
    with open_site(github, database_url) as site:
        assert client.get(site.url).status_code == 200
        github.advance(timedelta(days=14))
        assert client.get(site.url).status_code == 401


@pytest.mark.parametrize(
    "target",
    ["https://elsewhere.example", "//elsewhere.example", "/\\elsewhere.example", "repos/a/b\r\nX: y"],
)
def test_the_login_leads_only_to_the_dashboard(client, site, target):
    assert sign_in(client, site, next=target).next_request.url == f"{site.url}/"


def test_a_huge_or_garbled_login_is_refused(client, site):
    assert sign_in(client, site, token="x" * 101_000).status_code == 413
    assert client.post(f"{site.url}/login", content=b"\xff&&=%ff").status_code == 401


def test_an_open_dashboard_answers_only_to_a_loopback_name(client, github, database_url):
    hosts = {"localhost:80": 200, "[::1]": 200, "ci.example": 403, "127.0.0.1.example": 403, "[": 403}
    with open_site(github, database_url, token=None) as site:
        assert {host: client.get(site.url, headers={"Host": host}).status_code for host in hosts} == hosts
        assert "Sign out" not in client.get(site.url).text


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"webhook_secret": SecretStr("for GitHub")}, 404),
        ({"upload_token": SecretStr("for-CI")}, 404),
        ({"public_url": "https://ci.example"}, 404),
        ({"public_url": "http://localhost:8000"}, 200),
    ],
)
def test_a_server_that_others_are_to_reach_shows_nothing_without_a_token(
    client, github, database_url, settings, status
):
    with open_site(github, database_url, token=None, **settings) as site:
        for path in ("/", "/docs", "/openapi.json", "/metrics"):
            response = client.get(site.url + path)
            assert response.status_code == status
            assert response.is_success or "Set FLAKEWARDEN_API_TOKEN" in response.text


def test_an_open_dashboard_refuses_what_a_bare_nginx_passes_on(github, database_url):
    with open_site(github, database_url, token=None) as site:
        port = httpx.URL(site.url).port
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(b"GET / HTTP/1.0\r\nHost: 127.0.0.1:%d\r\nConnection: close\r\n\r\n" % port)
            assert b" 403 " in connection.recv(100)


def test_the_reference_leads_through_the_login_and_the_api_always_answers_in_json(client, site):
    assert 'name="next" type="hidden" value="docs"' in client.get(f"{site.url}/docs").text
    assert sign_in(client, site, next="docs").next_request.url == f"{site.url}/docs"
    assert "token is missing" in client.get(f"{site.url}/api/repos/acme/widgets/disabled").json()["detail"]
