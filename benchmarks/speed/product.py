"""The product, in this process or in one of its own. It never sees the caller's settings."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import SecretStr

from flakewarden.context import Warden
from flakewarden.context.repo import Clock
from flakewarden.model.policy import Policy
from flakewarden.settings import Settings

REPOSITORY = "acme/widgets"
COMMAND = (sys.executable, "-m", "flakewarden")
NO_GITHUB = "http://127.0.0.1:9"

# An installed package has its bytecode, so commands are let keep theirs.
_NOT_INHERITED = ("FLAKEWARDEN_", "GITHUB_", "GH_", "PYTEST_", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Site:
    """Where one installation finds its database and its GitHub."""

    database_url: str
    api_url: str = NO_GITHUB
    token: str = ""

    @contextmanager
    def warden(
        self, policy: Policy | None = None, clock: Clock = lambda: datetime.now(UTC)
    ) -> Iterator[Warden]:
        settings = Settings.model_construct(
            database_url=SecretStr(self.database_url),
            api_url=self.api_url,
            token=SecretStr(self.token) if self.token else None,
        )
        with closing(Warden(settings, policy or Policy(), clock=clock)) as warden:
            yield warden


def environment(**variables: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    return inherited | {"GITHUB_API_URL": NO_GITHUB} | variables


def run(command: list[str], folder: Path, **variables: str) -> str:
    """All that the command printed. One that fails has measured nothing."""
    done = subprocess.run(
        command, cwd=folder, env=environment(**variables), capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr
