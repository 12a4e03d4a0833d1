import ssl
import time

import httpx
import jwt
import pytest

# By default each client loads the system's certificates, which takes longer than a test does.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture
def connect(github):
    """Makes a client that sends a token, or none, and takes paths under a base URL."""
    clients = []

    def connect(token=None, base=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        base = base or f"{github.url}/repos/acme/widgets"
        clients.append(httpx.Client(base_url=base, headers=headers, verify=NO_CERTIFICATES, trust_env=False))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def api(github, repo, connect):
    """The admin's client, for paths under the repository."""
    return connect(github.token)


@pytest.fixture
def app(github):
    return github.add_app()


@pytest.fixture
def sign():
    """Makes an App's JWT."""

    def sign(app, lifetime=540):
        now = int(time.time())
        return jwt.encode(
            {"iss": str(app.id), "iat": now - 60, "exp": now + lifetime}, app.private_key, "RS256"
        )

    return sign


@pytest.fixture
def as_app(github, app, connect, sign):
    return connect(sign(app), github.url)
