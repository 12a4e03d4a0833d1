"""What a caller can make the server hold, and for how long."""

import socket
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from select import select
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi import FastAPI, Request

from flakewarden.web import server
from flakewarden.web.bodies import MIB, Bodies
from flakewarden.web.dashboard import guesses
from tests.service.running import NO_TLS
from tests.web.site import TOKEN, open_site


@pytest.fixture
def bodies():
    return Bodies(limit=2 * MIB, room=3 * MIB, seconds=60, too_large="")


@pytest.fixture
def url(bodies):
    app = FastAPI()

    @app.post("/")
    async def receive(request: Request):
        body = bytearray()
        async with bodies.receiving(request, body.extend):
            return len(body)

    with server.serving(app, "127.0.0.1", 0) as url:
        yield url


def send(url, data):
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30)
    connection.sendall(data)
    return closing(connection)


def stall(url, size):
    return send(url, b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % (size + 1) + bytes(size))


def post(url, size):
    return httpx.post(url, content=bytes(size), verify=NO_TLS, trust_env=False, timeout=30)


def test_stalled_bodies_get_only_so_much_room_and_never_crowd_out_a_small_one(url):
    with ExitStack() as stack:
        stalled = [stack.enter_context(stall(url, 2 * MIB - 1)) for _ in range(2)]
        [refused], _, _ = select(stalled, [], [], 30)
        assert b" 503 " in refused.recv(100)
        assert post(url, 30_000).json() == 30_000


def test_a_deadline_ends_a_stalled_body_and_frees_its_room(url, bodies):
    bodies.seconds = 0.2
    with stall(url, 2 * MIB - 1) as connection:
        assert b" 408 " in connection.recv(100)
    bodies.seconds = 60
    assert [post(url, 2 * MIB).json() for _ in range(2)] == [2 * MIB] * 2


@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nHost:"])
def test_a_caller_that_never_ends_its_head_is_hung_up_on(url, sent, monkeypatch):
    monkeypatch.setattr(server, "HEAD_SECONDS", 0.1)
    with send(url, sent) as connection, suppress(ConnectionResetError):
        assert connection.recv(100) == b""


def test_the_login_takes_ten_wrong_tokens_a_minute(github, database_url):
    with open_site(github, database_url) as site, httpx.Client(verify=NO_TLS, trust_env=False) as client:

        def sign_in(token):
            return client.post(f"{site.url}/login", data={"token": token}).status_code

        assert [sign_in("guess") for _ in range(11)] == [401] * 10 + [429]
        assert sign_in(TOKEN) == 429
        assert site.get(site.url).status_code == 200
        github.advance(timedelta(minutes=1))
        assert sign_in(TOKEN) == 303


def test_one_guesser_locks_out_nobody_else_and_many_addresses_gain_little(github):
    recent = guesses.Guesses(github.now)
    assert sum(recent.allows("first", wrong=True) for _ in range(200)) == 10
    assert recent.allows("second", wrong=False)
    assert sum(recent.allows(f"address {n}", wrong=True) for n in range(200)) == 90
