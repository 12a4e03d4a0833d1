"""Hands the orders to `preload.cjs`, and learns what became of them, and what `witness.cjs` saw."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from flakewarden.model.identity import TestId
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach, WaitingRunner

_ALARMS = "alarms.txt"
_STARTS_SCRIPTS = "npm|pnpm|yarn|lerna|nx|turbo|react-scripts"


class PreloadDriver(Driver):
    """The preload serves all three runners, so one script may start several."""

    waits = True

    def __init__(self, program: str) -> None:
        self._program = program

    def recognises(self, command: Sequence[str]) -> bool:
        return _may_start(self._program, command)

    def may_reach(self, scope: str, working_scope: str) -> bool:
        """Each package of a workspace is a scope, and picks its own tests."""
        return True

    def launch(self, plain: Launch, orders: Orders) -> Launch:
        def entries(tests: Sequence[TestId]) -> list[dict[str, object]]:
            return [{"scope": "", **test.as_fields(), "fromLog": test in orders.from_logs} for test in tests]

        written = {
            "cwd": str(Path.cwd()),
            "scope": orders.scope,
            "skip": entries(orders.skip),
            "only": None if orders.only is None else entries(orders.only),
            "fileless": [
                test.name for test in (*orders.muted, *(orders.only or ())) if test.suite == test.name
            ],
            "stop": orders.stop,
            "wantsReport": orders.wants_report,
            "mustWait": orders.must_wait,
            "gatePid": os.getpid(),
        }
        (orders.folder / "orders.json").write_text(json.dumps(written))
        return _preloading(plain, "preload.cjs", FLAKEWARDEN_ORDERS=str(orders.folder))

    def waiting(self, orders: Orders) -> Iterator[WaitingRunner]:
        for question in sorted(orders.folder.glob("*.question")):
            asked = json.loads(question.read_bytes())
            launch = Launch(asked["command"], asked["environ"], cwd=Path(asked["cwd"]))
            reports = [Path(report) for report in asked["reports"]]
            yield WaitingRunner(launch, asked["status"], reports, partial(_answer, question))

    def finish(self, orders: Orders) -> None:
        if (refusal := orders.folder / "out-of-reach").exists():
            raise OutOfReach(refusal.read_text(encoding="utf-8"))
        if not any(orders.reports.iterdir()):
            raise OutOfReach(
                "no Jest, Vitest or Playwright started with its NODE_OPTIONS and FLAKEWARDEN_ORDERS"
            )


def with_witness(launch: Launch, orders: Orders) -> Launch:
    """Other commands are left alone, since some programs that embed Node refuse its options."""
    if not _may_start("jest|vitest|playwright|mocha|node", launch.command):
        return launch
    return _preloading(launch, "witness.cjs", FLAKEWARDEN_ALARMS=str(orders.folder / _ALARMS))


def witnessed(orders: Orders) -> list[str]:
    """What runners under Node left out of the project's own reports, as clauses."""
    alarms = orders.folder / _ALARMS
    return list(dict.fromkeys(alarms.read_text("utf-8").splitlines())) if alarms.exists() else []


def _may_start(programs: str, command: Sequence[str]) -> bool:
    sign = rf"(?<![\w.=-])(?:{programs}|{_STARTS_SCRIPTS})(?:\.cmd|\.[cm]?js)?(?![\w./\\-])"
    return re.search(sign, " ".join(command)) is not None


def _preloading(launch: Launch, script: str, **variables: str) -> Launch:
    path = Path(__file__).with_name(script).as_posix()
    node_options = f'{launch.environ.get("NODE_OPTIONS", "")} --require "{path}"'.strip()
    return replace(launch, environ={**launch.environ, "NODE_OPTIONS": node_options, **variables})


def _answer(question: Path, status: int) -> None:
    """By renaming, so that the runner never reads half of it."""
    question.write_text(str(status))
    question.rename(question.with_suffix(".answer"))
