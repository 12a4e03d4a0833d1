"""Sets the demo up, runs it, and clears it away."""

import os
import signal
import threading
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from flakewarden.context import Warden
from flakewarden.demo.story import Story
from flakewarden.demo.terminal import Terminal
from flakewarden.model.policy_file import parse_policy
from flakewarden.sandbox import Sandbox
from flakewarden.settings import Settings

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
            _tell_and_serve(Path(folder), github, port)
        else:
            _tell(Path(folder), github)


def _tell(folder: Path, github: Sandbox) -> None:
    with closing(_warden(folder, github)) as warden:
        story = Story(folder, github, warden, Terminal())
        story.tell()
        story.part()


def _tell_and_serve(folder: Path, github: Sandbox, number: int) -> None:
    # Slow to import, and the story alone needs none of them.
    from flakewarden.service.daemon import Service
    from flakewarden.web.app import create_app
    from flakewarden.web.server import listening

    # The port is taken first: issues link to it, and a busy one should be refused before the story.
    with listening(_HOST, number) as port, closing(_warden(folder, github, port.url)) as warden:
        story = Story(folder, github, warden, Terminal())
        story.tell()
        story.fill_dashboard()
        with port.serving(create_app(Service(warden), loopback=True)), suppress(KeyboardInterrupt):
            story.invite(port.url)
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
