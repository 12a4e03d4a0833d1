import json
from unittest import mock

import pytest

from flakewarden.sandbox import webhooks
from flakewarden.sandbox.messages import Response
from flakewarden.sandbox.server import Server


def test_the_signature_is_the_one_in_githubs_documentation():
    webhook = webhooks.Webhook("ping", b"Hello, World!", "It's a Secret to Everybody")

    expected = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert webhook.headers["X-Hub-Signature-256"] == expected


def test_a_webhook_arrives_the_same_each_time_it_is_delivered(github, repo, app):
    installation = app.install(repo)
    webhook = webhooks.issues(installation, repo.open_issue("Flaky"))
    received = []
    receiver = Server(lambda request: received.append(request) or Response(202), github.now)

    try:
        statuses = [webhook.deliver(f"{receiver.url}/webhooks/github") for _ in range(2)]
    finally:
        receiver.stop()

    first, second = received
    assert statuses == [202, 202]
    assert (first.path, first.headers["x-github-event"]) == ("/webhooks/github", "issues")
    assert (first.headers, first.body) == (second.headers, second.body)
    assert json.loads(first.body)["installation"]["id"] == installation.id
    assert webhook.secret == app.webhook_secret


def test_a_webhook_never_leaves_this_machine(app):
    with mock.patch("http.client.HTTPConnection") as connection, pytest.raises(ValueError, match="loopback"):
        webhooks.ping(app).deliver("http://elsewhere.invalid/webhooks")

    connection.assert_not_called()
