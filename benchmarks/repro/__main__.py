"""python -m benchmarks.repro"""

import argparse
import shutil
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.repro.flakes import Flake, Kind, draw_flakes
from benchmarks.repro.suite import PROJECT, VERSION, Workshop
from benchmarks.repro.tools import TOOLS, Answer, Tool


@dataclass(frozen=True)
class Attempt:
    tool: Tool
    flake: Flake
    answer: Answer

    @property
    def is_hit(self) -> bool:
        return (self.answer.cause, self.answer.polluters) == (self.flake.cause, self.flake.polluters)

    @property
    def is_wrong(self) -> bool:
        """To name the polluters among other tests, or just some of them, is only a miss."""
        named, planted = self.answer.polluters, self.flake.polluters
        is_vague = self.answer.cause == self.flake.cause and (named >= planted or named <= planted)
        return not is_vague and self.answer.cause != "none"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.repro")
    parser.add_argument("--seed", type=int, default=0, help="chooses the tests that get the flakes")
    parser.add_argument("--jobs", type=int, default=2, help="how many searches run at once")
    parser.add_argument("--tool", action="append", choices=[tool.name for tool in TOOLS])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the downloads for the next run")
    options = parser.parse_args()
    tools = [tool for tool in TOOLS if not options.tool or tool.name in options.tool]

    with TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        workshop = Workshop((options.keep or Path(scratch)).resolve())
        workshop.prepare()
        tests = workshop.passing_tests()
        flakes = list(draw_flakes(tests, options.seed))
        print(f"{len(flakes)} flakes, among {len(tests)} test functions of {PROJECT} {VERSION}\n", flush=True)
        pairs = [(tool, flake) for flake in flakes for tool in tools if flake.kind in tool.kinds]
        attempts = list(pool.map(lambda pair: _attempt(workshop, *pair), pairs))
    _print_table(tools, attempts)


def _attempt(workshop: Workshop, tool: Tool, flake: Flake) -> Attempt:
    with TemporaryDirectory() as scratch:
        suite = shutil.copytree(workshop.original, Path(scratch, "suite"))
        flake.plant(suite)
        attempt = Attempt(tool, flake, tool.ask(workshop, suite, flake))
    print(f"{tool.name}, {flake.kind}: {_cell([attempt])}: {attempt.answer}", file=sys.stderr)
    return attempt


def _print_table(tools: Sequence[Tool], attempts: Sequence[Attempt]) -> None:
    print("| Kind |", " | ".join(tool.name for tool in tools), "|")
    print("|---|" + "--:|" * len(tools))
    for kind in Kind:
        of_kind = [attempt for attempt in attempts if attempt.flake.kind is kind]
        cells = [_cell([attempt for attempt in of_kind if attempt.tool is tool]) for tool in tools]
        print(f"| {kind.capitalize()} |", " | ".join(cells), "|")


def _cell(attempts: Sequence[Attempt]) -> str:
    if not attempts:
        return "not run"
    hits = sum(attempt.is_hit for attempt in attempts)
    wrong = sum(attempt.is_wrong for attempt in attempts)
    seconds = mean(attempt.answer.cpu_seconds for attempt in attempts)
    return f"{hits} of {len(attempts)}{f', {wrong} wrong' if wrong else ''}, {seconds:.1f} s"


if __name__ == "__main__":
    main()
