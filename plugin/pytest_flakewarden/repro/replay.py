"""What a job records so that a failure can be replayed, and how that is read back from its report."""

from __future__ import annotations

import base64
import json
import os
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import pytest

from pytest_flakewarden.names import suite_and_name
from pytest_flakewarden.repro.command_lines import RANDOMLY_SEED, Commands
from pytest_flakewarden.repro.trials import CollectedSuite, Experiment


def replay_properties(
    config: pytest.Config, orders: Mapping[str, list[str]], failed: Collection[str]
) -> dict[str, str]:
    """For the report. There are none unless a test failed, if only once or while muted."""
    if not failed:
        return {}
    to_last_failure = {}
    for worker, tests in orders.items():
        if places := [place for place, test in enumerate(tests) if test in failed]:
            to_last_failure[worker] = tests[: places[-1] + 1]
    packed = base64.b64encode(zlib.compress(json.dumps(to_last_failure).encode())).decode()
    seeds = {"hash_seed": fixed_hash_seed(), "random_seed": config.getoption("randomly_seed", None)}
    return {"order": packed} | {name: str(seed) for name, seed in seeds.items() if seed is not None}


def fixed_hash_seed() -> int | None:
    """Python does not tell the seed that it chose itself."""
    seed = os.environ.get("PYTHONHASHSEED", "")
    return int(seed) if seed.isdecimal() else None


class Replay(NamedTuple):
    hash_seed: int | None
    random_seed: int | None
    orders: list[list[str]]  # of each worker in which a test failed
    testcases: list[tuple[str, str]]  # those that ran, which give the order where none was recorded
    failed: list[str]

    @classmethod
    def read(cls, path: Path) -> Replay:
        try:
            return cls._of(ET.parse(path).getroot())
        except (OSError, ET.ParseError, ValueError, zlib.error) as error:
            raise pytest.UsageError(f"--flakewarden-replay: {path} is no JUnit report: {error}") from None

    @classmethod
    def _of(cls, report: ET.Element) -> Replay:
        values = {entry.get("name"): entry.get("value") for entry in report.iter("property")}
        packed = values.get("flakewarden.order")
        orders = json.loads(zlib.decompress(base64.b64decode(packed))) if packed else {}
        hash_seed, random_seed = (values.get(f"flakewarden.{kind}_seed") for kind in ("hash", "random"))
        ran = [case for case in report.iter("testcase") if case.find("skipped[@type='pytest.skip']") is None]
        if not ran:
            raise ValueError("no test ran in it")
        failing = [case for case in ran if case.find("*/*[@name='flakewarden.failure']") is not None]
        named = [case.find("*/*[@name='flakewarden.nodeid']") for case in failing]
        return cls(
            hash_seed=int(hash_seed) if hash_seed else None,
            random_seed=int(random_seed) if random_seed else None,
            orders=list(orders.values()),
            testcases=[(case.get("classname", ""), case.get("name", "")) for case in ran],
            failed=[entry.get("value", "") for entry in named if entry is not None],
        )

    def preceding(self, target: str, suite: CollectedSuite) -> list[str]:
        by_name = {suite_and_name(test): test for test in suite.tests}
        as_listed = [by_name[name] for name in self.testcases if name in by_name]
        order = next((order for order in [*self.orders, as_listed] if target in order), None)
        if order is None:
            raise pytest.UsageError(f"--flakewarden-replay: {target} did not run in that report's job.")
        collected = set(suite.tests)
        return [test for test in dict.fromkeys(order[: order.index(target)]) if test in collected]


def first_seeds(config: pytest.Config, commands: Commands, replay: Replay | None = None) -> Experiment:
    """Those of the failed job, else those that the user fixed."""
    hash_seeds = [replay.hash_seed if replay else None, fixed_hash_seed(), 0]
    random_seeds = [replay.random_seed if replay else None, config.getoption("randomly_seed", None), 0]
    hash_seed = next(seed for seed in hash_seeds if isinstance(seed, int))
    random_seed = next(seed for seed in random_seeds if isinstance(seed, int))
    # pytest-randomly seeds each test anew. With one seed for the run, any test that draws a number would
    # look like a polluter.
    return Experiment(hash_seed, random_seed if commands.seed_flag == RANDOMLY_SEED else None)
