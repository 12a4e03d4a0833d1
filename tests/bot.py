"""flakewarden as a user runs it, against the sandbox."""

import io
import json
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache

import pytest
import typer.main

from flakewarden.cli import main
from flakewarden.context import Warden
from flakewarden.github.api import Patience
from flakewarden.settings import Settings

API_TOKEN, UPLOAD_TOKEN = "token-to-read", "token-to-upload"
IMPATIENT = Patience(timeout=2, pauses=(0, 0), rate_limit=1)
BUILD_PARSER_ONCE = cache(typer.main.get_command)  # it takes longer than most commands do


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Bot:
    def __init__(self, github, database_url, folder, monkeypatch):
        self.github, self.folder, self._monkeypatch = github, folder, monkeypatch
        self.clock = github.now  # of the bot's machine
        monkeypatch.chdir(folder)
        monkeypatch.setattr(Warden, "from_environment", self._warden)
        monkeypatch.setattr(typer.main, "get_command", BUILD_PARSER_ONCE)
        self.set(
            GITHUB_API_URL=github.url,
            GITHUB_TOKEN=github.token,
            GITHUB_REPOSITORY="acme/widgets",
            FLAKEWARDEN_DATABASE_URL=database_url,
        )
        self.policy("")

    def set(self, **variables):
        """Change the environment. None unsets."""
        for name, value in variables.items():
            if value is None:
                self._monkeypatch.delenv(name, raising=False)
            else:
                self._monkeypatch.setenv(name, str(value))

    def policy(self, text):
        (self.folder / "flakewarden.toml").write_text(f"github.write_interval = 0\n{text}", encoding="utf-8")

    def lose_database(self):
        count = len(list(self.folder.glob("*.db")))
        self.set(FLAKEWARDEN_DATABASE_URL=f"sqlite:///{self.folder}/another-{count}.db")

    def warden(self):
        """For calling use cases directly: `with bot.warden() as warden`."""
        return closing(self._warden())

    def __call__(self, *arguments, status=0):
        """Run a command in this process, on the sandbox's clock. `status=None` takes any."""
        out, err = io.StringIO(), io.StringIO()
        self._monkeypatch.setattr(sys, "argv", ["flakewarden", *map(str, arguments)])
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as exit_:
            main()
        ran = Ran(exit_.value.code or 0, out.getvalue(), err.getvalue())
        assert status in (None, ran.status), ran
        return ran

    def spawn(self, *arguments, **options):
        """Start a command in a process of its own, on the real clock."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([sys.executable, "-m", "flakewarden", *map(str, arguments)], **options)

    def sync(self, *arguments, status=0):
        return self("sync", "--json", *arguments, status=status).json["repositories"][0]

    def disabled(self):
        """The list, as {name: (action, platforms)}."""
        return {test["name"]: (test["action"], test["platforms"]) for test in self("export").json["tests"]}

    def why(self, test):
        return self("why", test, "--json").json["tests"][0]

    def _warden(self):
        settings = Settings.from_environment()
        return Warden(settings, settings.policy(), clock=self.clock, patience=IMPATIENT)
