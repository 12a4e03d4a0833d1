"""The demo's CI: it runs pytest with the plugin, and hands the reports to the sandbox."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from hashlib import sha1
from pathlib import Path
from typing import Any

from flakewarden.errors import FlakewardenError
from flakewarden.model.results import Report
from flakewarden.reports import Source, read_reports
from flakewarden.sandbox import Sandbox, SandboxArtifact, SandboxJob, SandboxRepository

PLATFORMS = ("cpu", "gpu")
_SEED = 58  # any will do; with this one the flakes come early, and the story is short
_JOB_TIME = timedelta(minutes=4)
_FOREIGN = ("FLAKEWARDEN_", "GITHUB_", "GH_", "PYTEST_")
_PYTEST = (sys.executable, "-B", "-m", "pytest", "-ppytest_flakewarden", "--tb=short")
_UNUSED_PLUGINS = ("cacheprovider", "debugging", "doctest", "unraisableexception")  # each slows every run


@dataclass(frozen=True)
class Ran:
    name: str
    platform: str
    green: bool
    junit: Path
    output: str

    @cached_property
    def report(self) -> Report:
        return read_reports([Source(self.junit, self.name)])

    def for_sandbox(self) -> SandboxJob:
        artifact = SandboxArtifact(f"junit-{self.platform}", {"junit.xml": self.junit.read_bytes()})
        return SandboxJob(self.name, "success" if self.green else "failure", artifacts=[artifact])


class Ci:
    def __init__(self, folder: Path, github: Sandbox, repository: SandboxRepository) -> None:
        self._folder, self._github, self._repository = folder, github, repository
        self._project = Path(shutil.copytree(Path(__file__).parent / "project", folder / "project"))
        (self._project / "pytest.ini").write_text("[pytest]\n")
        self.commits = self._runs = 0

    def edit(self, old: str, new: str) -> None:
        source = self._project / "shop.py"
        source.write_text(source.read_text().replace(old, new))

    def push(self, disabled: dict[str, Any]) -> list[Ran]:
        self.commits += 1
        return self._run(disabled, PLATFORMS, rerun_disabled=False)

    def nightly(self, disabled: dict[str, Any]) -> list[Ran]:
        return self._run(disabled, ("gpu",), rerun_disabled=True)

    def _run(
        self, disabled: dict[str, Any], platforms: tuple[str, ...], *, rerun_disabled: bool
    ) -> list[Ran]:
        self._runs += 1
        (self._folder / "disabled.json").write_text(json.dumps(disabled))
        with ThreadPoolExecutor() as pool:
            jobs = list(pool.map(lambda platform: self._job(platform, rerun_disabled), platforms))
        self._repository.add_run(
            [job.for_sandbox() for job in jobs],
            sha=sha1(f"commit {self.commits}".encode(), usedforsecurity=False).hexdigest(),
            event="schedule" if rerun_disabled else "push",
            workflow="Nightly" if rerun_disabled else "CI",
            duration=_JOB_TIME,
        )
        self._github.advance(_JOB_TIME * 2)
        return jobs

    def _job(self, platform: str, rerun_disabled: bool) -> Ran:
        report = self._folder / f"run-{self._runs}-{platform}.xml"
        options = [
            f"--junitxml={report}",
            f"--flakewarden-list={self._folder / 'disabled.json'}",
            f"--flakewarden-platform={platform}",
        ]
        options += ["--flakewarden-rerun-disabled"] if rerun_disabled else []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
        own = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "DEVICE": platform, "JOB_SEED": f"{_SEED}/{self._runs}"}
        done = subprocess.run(
            [*_PYTEST, *(f"-pno:{name}" for name in _UNUSED_PLUGINS), *options],
            cwd=self._project,
            env=inherited | own,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode not in (0, 1) or not report.exists():
            raise FlakewardenError(
                f"pytest did not run. Install flakewarden afresh.\n{done.stdout}{done.stderr}"
            )
        name = f"{'rerun-disabled' if rerun_disabled else 'test'} ({platform})"
        return Ran(name, platform, done.returncode == 0, report, done.stdout)
