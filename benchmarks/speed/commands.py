"""What test machines run: pytest with the plugin, and `gate`. Neither has a database."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed import clocks
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import cost, least
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import COMMAND, run
from benchmarks.speed.suite import junit

_TESTS_PER_MODULE = 100
_LISTED_EVERY = 10
_ACTIONS = {"skip": "skipped", "mute": "muted"}


def start(bench: Bench) -> Iterator[Figure]:
    folder = _project(bench)
    (folder / "ready.xml").write_text(junit(1))
    gate = ["gate", "--reports=gate.xml", "--list=skip.json", "--", "cp", "ready.xml", "gate.xml"]
    for name, arguments in (("`--help`", ["--help"]), ("`gate`, from start to end", gate)):
        command = partial(run, [*COMMAND, *arguments], folder)
        found = least([cost(command, clocks.children) for _ in range(1 + bench.scale.repeats)])
        yield Figure(name, str(found), "under 0.3 s", found.cpu < 0.3)


def plugin(bench: Bench) -> Iterator[Figure]:
    def seconds(folder: Path, arguments: list[str]) -> float:
        return cost(partial(_pytest, folder, arguments), clocks.children).cpu

    return _overhead(bench, "time", seconds, bench.scale.repeats)


def instructions(bench: Bench) -> Iterator[Figure]:
    """Slow, but on a shared machine times vary by more than the plugin costs."""

    def count(folder: Path, arguments: list[str]) -> float:
        log = _pytest(folder, arguments, under=("valgrind", "--tool=cachegrind", "--cache-sim=no"))
        [found] = re.findall(r"I\s+refs:\s+([\d,]+)", log)
        return int(found.replace(",", ""))

    if not shutil.which("valgrind"):
        sys.exit("Counting instructions needs valgrind. Install it, or run the row `plugin`.")
    return _overhead(bench, "instructions", count, repeats=1)


def _overhead(
    bench: Bench, unit: str, measure: Callable[[Path, list[str]], float], repeats: int
) -> Iterator[Figure]:
    folder = _project(bench)
    runs = {it: ["-ppytest_flakewarden", f"--flakewarden-list={it}.json"] for it in _ACTIONS}
    runs["bare"] = []
    listed = bench.scale.plugin_tests // _LISTED_EVERY
    assert f"{listed} skipped" in _pytest(folder, runs["skip"])  # this also compiles every module
    rounds = [{name: measure(folder, arguments) for name, arguments in runs.items()} for _ in range(repeats)]
    best = {name: min(it[name] for it in rounds) for name in runs}
    for action, state in _ACTIONS.items():
        added = best[action] / best["bare"] - 1
        yield Figure(
            f"The plugin's {unit}, with {listed:,} {state}", f"{added:+.1%}", "under 3%", added < 0.03
        )


def _pytest(folder: Path, arguments: list[str], under: tuple[str, ...] = ()) -> str:
    command = [*under, sys.executable, "-m", "pytest", "-q", "--junitxml=junit.xml", *arguments]
    return run(command, folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONHASHSEED="0")


def _project(bench: Bench) -> Path:
    """Empty tests are the worst case, as the plugin's cost does not grow with a test's own."""
    folder = bench.folder / "project"
    folder.mkdir(exist_ok=True)
    modules = [f"test_{number}" for number in range(bench.scale.plugin_tests // _TESTS_PER_MODULE)]
    tests = [f"test_{number}" for number in range(_TESTS_PER_MODULE)]
    for module in modules:
        (folder / f"{module}.py").write_text("".join(f"def {test}(): pass\n" for test in tests))
    for action in _ACTIONS:
        entries = [
            {"suite": module, "name": test, "platforms": ["*"], "action": action}
            for module in modules
            for test in tests[::_LISTED_EVERY]
        ]
        (folder / f"{action}.json").write_text(json.dumps({"version": 1, "tests": entries}))
    return folder
