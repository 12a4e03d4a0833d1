"""Hands the orders to `preload.cjs`, and learns what became of them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from flakewarden.model.identity import TestId
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach, WaitingRunner

_PRELOAD = Path(__file__).with_name("preload.cjs")
_STARTS_SCRIPTS = "npm|pnpm|yarn|lerna|nx|turbo|react-scripts"


class PreloadDriver(Driver):
    """The preload serves all three runners, so one script may start several."""

    def __init__(self, program: str) -> None:
        self._sign = re.compile(
            rf"(?<![\w.=-])(?:{program}|{_STARTS_SCRIPTS})(?:\.cmd|\.[cm]?js)?(?![\w./\\-])"
        )

    def recognises(self, command: Sequence[str]) -> bool:
        return self._sign.search(" ".join(command)) is not None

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
            "muted": entries(orders.muted),
            "wantsReport": orders.wants_report,
            "isJudged": orders.is_judged,
            "gatePid": os.getpid(),
        }
        (orders.folder / "orders.json").write_text(json.dumps(written))
        node_options = f'{plain.environ.get("NODE_OPTIONS", "")} --require "{_PRELOAD.as_posix()}"'
        added = {"NODE_OPTIONS": node_options.strip(), "FLAKEWARDEN_ORDERS": str(orders.folder)}
        return replace(plain, environ={**plain.environ, **added})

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

    def hid_failures(self, orders: Orders) -> bool:
        return (orders.folder / "hid-failures").exists()


def _answer(question: Path, status: int) -> None:
    """By renaming, so that the runner never reads half of it."""
    question.write_text(str(status))
    question.rename(question.with_suffix(".answer"))
