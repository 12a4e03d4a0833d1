"""`create-app`, with httpx in the browser's part."""

import html
import json
import os
import re
import shlex
import signal
import socket
import struct
from contextlib import contextmanager
from functools import partial

import httpx
import pytest

from flakewarden.github.manifest import form_url
from flakewarden.sandbox import faults
from tests.ci import flake

posix = pytest.mark.skipif(os.name != "posix", reason="file modes and signals")


@contextmanager
def creating(bot, *arguments, **options):
    with (
        bot.spawn("create-app", "--no-browser", *arguments, **options) as process,
        httpx.Client(verify=False) as browser,
    ):
        try:
            yield process, browser, process.stdout.readline().split()[1]
        finally:
            process.kill()


def agree(browser, link):
    """Press the button. Gives the manifest, and where GitHub sends the browser back to."""
    action, manifest = map(html.unescape, re.findall(r'(?:action|value)="(.*?)"', browser.get(link).text))
    return json.loads(manifest), browser.post(action, data={"manifest": manifest}).headers["location"]


def settings(path):
    return dict(word.split("=", 1) for word in shlex.split(path.read_text()))


@posix
def test_the_new_app_opens_issues_with_the_saved_settings(bot, github, repo):
    with creating(bot, "--org", "acme", "--url", "https://ci.example.com/", "--publish") as (
        process,
        browser,
        link,
    ):
        manifest, back = agree(browser, link)
        assert "Install it" in browser.get(back).text
        out, err = process.communicate(timeout=30)
    (app,) = github.apps
    assert (process.returncode, err) == (0, "")
    assert f"/apps/{app.slug}/installations/new" in out
    assert manifest["hook_attributes"] == {"url": "https://ci.example.com/webhooks/github"}
    assert app.events == ["issues", "pull_request", "workflow_run"]
    assert (bot.folder / ".env").stat().st_mode & 0o777 == 0o600

    saved = settings(bot.folder / ".env")
    assert saved["FLAKEWARDEN_WEBHOOK_SECRET"] == app.webhook_secret not in out
    app.install(repo)
    flake(github, repo)
    bot.set(GITHUB_TOKEN=None, **saved)
    bot.policy('publish.branch = "data"\npull_requests.check = true')
    assert bot.sync()["published"]
    assert repo.issues[1].author == "flakewarden-acme[bot]"
    bot("doctor")


def test_it_waits_through_a_wrong_link_a_file_in_the_way_and_a_failure_of_github(bot, github):
    with creating(bot) as (process, browser, link):
        assert browser.get(link.partition("?")[0]).status_code == 400
        manifest, back = agree(browser, link)
        assert browser.get(f"{back}é").status_code == 400
        (bot.folder / ".env").write_text("MINE=1")
        assert "File exists" in browser.get(back).text
        (bot.folder / ".env").unlink()
        assert not github.requests
        github.fail(faults.server_error())
        assert "Reload this page" in browser.get(back).text
        assert browser.get(back).status_code == 200
        assert process.wait(timeout=30) == 0
    assert not {"hook_attributes", "default_events"} & manifest.keys()
    assert manifest["default_permissions"]["contents"] == "read"


@posix
def test_giving_up_leaves_no_file_behind(bot):
    # A suite that runs in the background hands down an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with creating(bot, preexec_fn=heed) as (process, browser, link):
        assert not (bot.folder / ".env").exists()  # so no signal can leave one
        with socket.create_connection(("127.0.0.1", httpx.URL(link).port)) as dropped:
            dropped.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        browser.get(link)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert not (bot.folder / ".env").exists()


def test_it_overwrites_no_file(bot):
    (bot.folder / ".env").write_text("MINE=1")
    assert "Name a new file with --out" in bot("create-app", status=2).err
    assert (bot.folder / ".env").read_text() == "MINE=1"


@pytest.mark.parametrize("arguments", [("--url", "ci.example.com"), ("--org", "a/b"), ("--name", "x" * 35)])
def test_a_wrong_option_is_refused_before_github_sees_it(bot, arguments):
    assert arguments[0] in bot("create-app", *arguments, status=2).err


def test_a_port_in_use_gets_a_message(bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in bot("create-app", "--port", taken.getsockname()[1], status=2).err
    assert not (bot.folder / ".env").exists()


@pytest.mark.parametrize(
    ("api", "site"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
        ("https://api.example.com/api/v3/", "https://api.example.com"),
    ],
)
def test_the_form_goes_to_the_site_of_the_api(api, site):
    assert form_url(api, "acme", "s") == f"{site}/organizations/acme/settings/apps/new?state=s"
