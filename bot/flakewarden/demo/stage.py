"""Sets the demo up, runs it, and clears it away."""

import os
import signal
import threading
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import FastAPI
from pydantic import SecretStr

from flakewarden.context import Warden
from flakewarden.demo.story import Story
from flakewarden.demo.terminal import Terminal
from flakewarden.model.policy_file import parse_policy
from flakewarden.sandbox import Sandbox
from flakewarden.settings import Settings
from flakewarden.web.dashboard import mount_dashboard
from flakewarden.web.server import serving

POLICY = b"""
platforms = [{ name = "gpu" }, { name = "cpu" }]
github.write_interval = 0
"""
_HOST = "127.0.0.1"
_HEAD_START = timedelta(days=22)  # about as long as all that happens, so that no date lies ahead


def run_demo(*, serve: bool, port: int) -> None:
    os.environ["no_proxy"] = _HOST  # a proxy could not reach the sandbox
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too clears the folder away
    with TemporaryDirectory(prefix="flakewarden-demo-") as folder, Sandbox() as github:
        github.advance(-_HEAD_START)
        if serve:
            _serve(Path(folder), github, port)
            return
        with closing(_warden(Path(folder), github)) as warden:
            story = Story(Path(folder), github, warden, Terminal())
            story.tell()
            story.part()


def _serve(folder: Path, github: Sandbox, port: int) -> None:
    # The port is taken first: issues link to it, and a busy one should be refused before the story.
    app = FastAPI(openapi_url=None)
    with serving(app, _HOST, port) as url, closing(_warden(folder, github, url)) as warden:
        mount_dashboard(app, warden, token=None)
        story = Story(folder, github, warden, Terminal())
        story.tell()
        story.fill_dashboard()
        with suppress(KeyboardInterrupt):
            story.invite(url)
            threading.Event().wait()


def _warden(folder: Path, github: Sandbox, public_url: str | None = None) -> Warden:
    """A bot that knows only the sandbox, whatever the environment says."""
    settings = Settings.model_construct(
        database_url=SecretStr(f"sqlite:///{folder / 'demo.db'}"),
        token=SecretStr(github.token),
        api_url=github.url,
        public_url=public_url,
    )
    return Warden(settings, parse_policy(POLICY, "The demo's policy"), clock=github.now)
