"""What test machines run: pytest with the plugin, and `gate`. Neither has a database."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed import clocks
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import cost, least
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import COMMAND, environment, run
from benchmarks.speed.suite import junit

_TESTS_PER_MODULE = 100
_LISTED_EVERY = 10
_ACTIONS = ("skip", "mute")
_MARK = '@pytest.mark.skip(reason="flaky")\n'
_ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}


def start(bench: Bench) -> Iterator[Figure]:
    folder = _project(bench)
    (folder / "ready.xml").write_text(junit(1))
    gate = ["gate", "--reports=gate.xml", "--list=skip.json", "--", "cp", "ready.xml", "gate.xml"]
    for name, arguments in (("`--help`", ["--help"]), ("`gate`, from start to end", gate)):
        command = partial(run, [*COMMAND, *arguments], folder)
        found = least([cost(command, clocks.children) for _ in range(1 + bench.scale.repeats)])
        yield Figure(name, str(found), "under 0.3 s", found.cpu < 0.3)


def plugin(bench: Bench) -> Iterator[Figure]:
    plain, marked = _project(bench), _project(bench, marked=True)
    listed = bench.scale.plugin_tests // _LISTED_EVERY
    skipping, muting = (_Pytest(plain, action) for action in _ACTIONS)
    for trial in (skipping, _Pytest(marked)):  # this also compiles every module
        assert f"{listed} skipped" in run(trial.command, trial.folder, **_ALONE)
    for name, ours, other, target in (
        (f"The plugin's time, with {listed:,} muted", muting, _Pytest(plain), "under 3%"),
        (f"… with {listed:,} skipped", skipping, _Pytest(plain), "under 3%"),
        ("… against skipping them with pytest's own marks", skipping, _Pytest(marked), ""),
    ):
        rounds = sorted(_added(ours, other) for _ in range(bench.scale.rounds))
        added = median(rounds)
        yield Figure(name, f"{added:+.1%} ({rounds[0]:+.1%} to {rounds[-1]:+.1%})", target, added < 0.03)


class _Pytest(NamedTuple):
    folder: Path
    action: str = ""  # none: without the plugin

    @property
    def command(self) -> list[str]:
        ours = ["-ppytest_flakewarden", f"--flakewarden-list={self.action}.json"] if self.action else []
        return [sys.executable, "-m", "pytest", "-q", f"--junitxml=junit{self.action}.xml", *ours]


def _added(ours: _Pytest, other: _Pytest) -> float:
    """The two share one core at one time. Run in turn, they would differ by more than the plugin costs."""
    core = {min(os.sched_getaffinity(0))}
    processes = [
        subprocess.Popen(side.command, cwd=side.folder, env=environment(**_ALONE), stdout=subprocess.DEVNULL)
        for side in (ours, other)
    ]
    for process in processes:
        os.sched_setaffinity(process.pid, core)
    first, second = (cost(process.wait, clocks.children).cpu for process in processes)
    assert not any(process.returncode for process in processes)
    return first / second - 1


def _project(bench: Bench, *, marked: bool = False) -> Path:
    """Empty tests are the worst case, as the plugin's cost does not grow with a test's own."""
    folder = bench.folder / ("marked" if marked else "plain")
    folder.mkdir(exist_ok=True)
    modules = [f"test_{number}" for number in range(bench.scale.plugin_tests // _TESTS_PER_MODULE)]
    tests = [f"test_{number}" for number in range(_TESTS_PER_MODULE)]
    listed = tests[::_LISTED_EVERY]
    source = "".join(f"{_MARK * (marked and test in listed)}def {test}(): pass\n" for test in tests)
    for module in modules:
        (folder / f"{module}.py").write_text(f"import pytest\n{source}")
    for action in _ACTIONS:
        entries = [
            {"suite": module, "name": test, "platforms": ["*"], "action": action}
            for module in modules
            for test in listed
        ]
        (folder / f"{action}.json").write_text(json.dumps({"version": 1, "tests": entries}))
    return folder
