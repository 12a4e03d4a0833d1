"""Each tool, in its best form for each kind of flake that it covers."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from benchmarks.repro.flakes import Flake, Kind
from benchmarks.repro.suite import TESTS, Workshop

_PATIENCE = 3000  # seconds: a busy machine must not cost any tool a hit
_WITHOUT_DOCTOR = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
_DOCTORS_CAUSES = {"flaky-order": "order", "flaky-hashseed": "hash-seed", "flaky-rng": "random-seed"}


@dataclass(frozen=True)
class Answer:
    cause: str  # "none" if it names none
    polluters: frozenset[str]
    cpu_seconds: float


@dataclass(frozen=True)
class Tool:
    name: str
    kinds: Collection[Kind]
    ask: Callable[[Workshop, Path, Flake], Answer]


def _flakewarden(workshop: Workshop, suite: Path, flake: Flake) -> Answer:
    flags = f"--flakewarden-repro={flake.victim} --flakewarden-repro-json=answer.json"
    command = f"python -m pytest -p pytest_flakewarden {TESTS} {flags} --flakewarden-repro-budget={_PATIENCE}"
    run = workshop.run(f"{_WITHOUT_DOCTOR} {command}", suite)
    answer = json.loads((suite / "answer.json").read_bytes())
    if answer["command"]:
        pasted = workshop.run(f"export {_WITHOUT_DOCTOR}; {answer['command']}", suite)
        if f"FAILED {flake.victim}" not in pasted.output:
            return Answer("a command that does not fail", frozenset(), run.cpu_seconds)
    return Answer(answer["cause"], frozenset(answer["polluters"]), run.cpu_seconds)


def _detect_test_pollution(workshop: Workshop, suite: Path, flake: Flake) -> Answer:
    command = f"detect-test-pollution --failing-test {flake.victim} --tests {TESTS}"
    run = workshop.run(f"{_WITHOUT_DOCTOR} {command}", suite)
    named = re.findall(r"the polluting test is: (.+)", run.output)
    return Answer("order" if named else "none", frozenset(named), run.cpu_seconds)


def _flakedoctor(workshop: Workshop, suite: Path, flake: Flake) -> Answer:
    # It tries orders only if it is given the suite, and seeds best if it is given the test.
    given = f"{TESTS} -x" if flake.cause == "order" else flake.victim
    flags = f"--doctor --doctor-json=answer.json --doctor-budget={_PATIENCE}"
    run = workshop.run(f"python -m pytest {given} {flags}", suite)
    answer = json.loads((suite / "answer.json").read_bytes())
    named = (answer["repro"] or {}).get("polluters", [])
    polluters = frozenset(test.removeprefix(f"{suite}/") for test in named)
    return Answer(_DOCTORS_CAUSES.get(answer["verdict"], "none"), polluters, run.cpu_seconds)


TOOLS = [
    Tool("flakewarden", list(Kind), _flakewarden),
    Tool("detect-test-pollution", [Kind.POLLUTER, Kind.LATER], _detect_test_pollution),
    Tool("pytest-flakedoctor", [Kind.POLLUTER, Kind.SEVERAL, Kind.HASH, Kind.RANDOM], _flakedoctor),
]
