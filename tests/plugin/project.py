"""A small project on disk, real pytest runs in it, and what they leave behind."""

import gc
import json
import multiprocessing
import os
import runpy
import sys
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from tempfile import NamedTemporaryFile
from textwrap import dedent

ISSUES = "https://github.com/acme/widgets/issues"
INHERITED = ("FLAKEWARDEN_", "GITHUB_", "PYTEST_")

# To import pytest is two thirds of a small run. So each run is a fork of a process that has done only that.
PROCESSES = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
multiprocessing.set_forkserver_preload(["pytest", "pdb", "unittest", "_pytest.junitxml", __name__])

# Lets a test in a project do one thing on its first call and another later, whichever process makes it.
COUNTER = """
from pathlib import Path

def count(name):
    with Path(f"{name}.calls").open("a") as file:
        file.write(".")
        return file.tell()
"""


def entry(name, action="skip", *, suite="test_it", platforms=("*",), issue=12):
    return {
        "suite": suite,
        "name": name,
        "platforms": list(platforms),
        "action": action,
        "issue": issue,
        "url": f"{ISSUES}/{issue}",
    }


def muted(*names, **details):
    return [entry(name, "mute", **details) for name in names]


def disabled_list(*entries):
    return json.dumps({"version": 1, "repository": "acme/widgets", "tests": entries}, ensure_ascii=False)


class Project:
    def __init__(self, root):
        self.root = root
        self.write("counter.py", COUNTER)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    def disable(self, *entries):
        """Returns the flag that names the list."""
        return f"--flakewarden-list={self.write('disabled.json', disabled_list(*entries))}"

    def calls(self, name):
        path = self.root / f"{name}.calls"
        return path.stat().st_size if path.exists() else 0

    def run(self, *arguments, plugins=(), env=None, cwd="."):
        """Loads only `plugins` and ours. With None, pytest finds all that are installed, as for a user."""
        report = self.root / "junit.xml"
        command = [f"--junitxml={report}", *arguments]
        variables = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}
        variables |= {"PYTHONPATH": str(self.root), "no_proxy": "127.0.0.1", **(env or {})}
        if plugins is None:
            command += ["-pno:randomly"]  # tests rely on the order
        else:
            variables["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
            command += [f"-p{name}" for name in ("pytest_flakewarden", *plugins)]
        with NamedTemporaryFile("w+", encoding="utf-8") as output:
            process = PROCESSES.Process(
                target=_pytest, args=(command, self.root / cwd, variables, output.name)
            )
            process.start()
            process.join()
            printed = output.read()
        suite = ET.parse(report).find("testsuite") if report.exists() else None
        return Run(process.exitcode, printed, suite)


def _pytest(arguments, folder, variables, output_file):
    """Becomes `python -m pytest`."""
    gc.freeze()  # or a collection would copy every page that it shares
    output = os.open(output_file, os.O_WRONLY)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:0] = [str(folder), *variables["PYTHONPATH"].split(os.pathsep)]
    sys.argv[1:] = arguments
    runpy.run_module("pytest", run_name="__main__", alter_sys=True)


@dataclass
class Run:
    status: int
    output: str
    suite: ET.Element

    @property
    def properties(self):
        return _properties(self.suite)

    @property
    def names(self):
        return {case.get("name") for case in self.suite.iter("testcase")}

    @property
    def failed(self):
        """The tests that any reader of the report takes for failed."""
        return self._having("failure") | self._having("error")

    @property
    def skipped(self):
        return self._having("skipped[@type='pytest.skip']")

    def records(self, name):
        """The plugin's properties, for each testcase of that name which has any."""
        cases = (case for case in self.suite.iter("testcase") if case.get("name") == name)
        return [found for found in map(_properties, cases) if found]

    def record(self, name):
        [only] = self.records(name)
        return only

    def attempts(self, name):
        return self.record(name)["attempts"]

    def _having(self, child):
        return {case.get("name") for case in self.suite.iter("testcase") if case.find(child) is not None}


def _properties(element):
    return {
        found.get("name").removeprefix("flakewarden."): found.get("value")
        for found in element.findall("properties/property")
        if found.get("name").startswith("flakewarden.")
    }
