"""The real suite, and an environment in which every tool can run it."""

import os
import subprocess
import sys
import tarfile
import venv
from dataclasses import dataclass
from pathlib import Path

PROJECT = "toolz"
VERSION = "1.0.0"
TESTS = "toolz/tests"
_PACKAGES = ["pytest==9.2.0", "detect-test-pollution==1.2.0", "pytest-flakedoctor==0.1.2"]
_PLUGIN = Path(__file__).parents[2] / "plugin"


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    cpu_seconds: float  # with those of its children


@dataclass(frozen=True)
class Workshop:
    folder: Path

    @property
    def original(self) -> Path:
        return self.folder / f"{PROJECT}-{VERSION}"

    def prepare(self) -> None:
        if self.original.exists():
            return
        venv.create(self.folder / "venv", symlinks=True)
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--python", self.folder / "venv/bin/python", "install", *_PACKAGES], check=True)
        sdist = ["--no-deps", "--no-binary", PROJECT, f"{PROJECT}=={VERSION}"]
        subprocess.run([*pip, "download", "--dest", self.folder, *sdist], check=True)
        with tarfile.open(f"{self.original}.tar.gz") as archive:
            archive.extractall(self.folder, filter="data")

    def passing_tests(self) -> list[str]:
        """Plain functions only, in order. This also compiles the suite, so that no tool pays for that."""
        run = self.run(f"python -m pytest -p pytest_flakewarden -rp {TESTS}", self.original)
        if run.status:
            raise SystemExit(f"The suite fails with nothing planted:\n{run.output}")
        passed = [line.split()[1] for line in run.output.splitlines() if line.startswith("PASSED ")]
        return [test for test in passed if test.count("::") == 1 and "[" not in test]

    def run(self, command: str, suite: Path) -> Finished:
        variables = {
            "PATH": f"{self.folder / 'venv/bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": f"{suite}{os.pathsep}{_PLUGIN}",
            "HOME": str(self.folder),
        }
        with subprocess.Popen(
            command, shell=True, cwd=suite, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            output = process.stdout.read().decode() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
        return Finished(status, output, usage.ru_utime + usage.ru_stime)
