"""Which worlds are simulated, and the tables that come of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchmarks.decisions.figures import (
    BACK,
    CAUGHT,
    DAYS,
    FIGURES,
    RANDOM_CAUGHT,
    REMOVED,
    SOUND_DISABLED,
    Figure,
    Score,
)
from benchmarks.decisions.peers import CodecovLike, PyTorch, TrunkLike
from benchmarks.decisions.product import Flakewarden
from benchmarks.decisions.simulation import Bot, simulate
from benchmarks.decisions.world import Outages, Scenario, World
from flakewarden.model.policy import Policy

OURS = "flakewarden"
_FIRST_SEED = 3000  # lower ones were looked at while the rules were tuned
_PASS_ALONE = (0, 0.05, 0.5)
_BOTS: Mapping[str, Callable[[World], Bot]] = {
    OURS: lambda world: Flakewarden(Policy(), [*world.flaky, *world.sound]),
    "PyTorch's": lambda _: PyTorch(),
    "Trunk-like": lambda _: TrunkLike(),
    "Codecov-like": lambda _: CodecovLike(),
}
_SMALL_OUTAGES = Scenario(300, outages=Outages.SMALL, flaky=0, together=0, sound=200, days=12)
_PATCHY_OUTAGES = replace(_SMALL_OUTAGES, outages=Outages.PATCHY, retries=True)
_VERY_FLAKY = Scenario(3, reruns=False, rate=0.7, flaky=1, together=0, sound=1, breakages=0.07)
_BUGGY = Scenario(10, bugs_in_flaky=True)
_LINUX = ("linux",)


class Case(NamedTuple):
    title: str
    scenario: Scenario
    figure: Figure
    worlds: int  # in the full run


HARD_CASES = (
    Case("Small outages", _SMALL_OUTAGES, SOUND_DISABLED, 10),
    Case("Small outages in which retries often pass", _PATCHY_OUTAGES, SOUND_DISABLED, 10),
    Case("A test that fails 70% of the time in a quiet repository", _VERY_FLAKY, REMOVED, 60),
    Case("One platform, at 3 commits a day", Scenario(3, platforms=_LINUX), SOUND_DISABLED, 30),
    Case("One platform, at 30 commits a day", Scenario(30, platforms=_LINUX), SOUND_DISABLED, 9),
    Case("Bugs in flaky tests too, at 30 commits a day", Scenario(30, bugs_in_flaky=True), DAYS, 9),
    Case("Bugs in flaky tests too, at 300 commits a day", Scenario(300, bugs_in_flaky=True), DAYS, 4),
)

Scores = dict[str, list[Score]]  # by bot


@dataclass(frozen=True)
class Plan:
    """How many worlds of each kind."""

    by_size: Mapping[int, int]  # for each mix of retries and flakes that pass alone
    with_bugs: int  # for each kind of error, with and without retries
    fewer_hard_cases: int = 1  # by this factor


QUICK = Plan({3: 1}, with_bugs=1, fewer_hard_cases=10)
FULL = Plan({3: 10, 30: 5, 300: 4}, with_bugs=10)


def report(plan: Plan) -> Iterator[str]:
    """Markdown, a part at a time, as each is ready."""
    for commits, seeds in plan.by_size.items():
        yield from _size(commits, seeds)
    yield from planted_bugs(plan.with_bugs)
    for case in HARD_CASES:
        if seeds := case.worlds // plan.fewer_hard_cases:
            yield f"### {case.title} (worlds: {seeds})"
            yield _table(play(case.scenario, seeds), [case.figure])


def play(scenario: Scenario, seeds: int) -> Scores:
    scores: Scores = defaultdict(list)
    for seed in range(_FIRST_SEED, _FIRST_SEED + seeds):
        world = World(scenario, seed)
        for name, bot in _BOTS.items():
            scores[name].append(Score.of(simulate(world, bot(world)), world))
    return scores


def planted_bugs(seeds: int) -> Iterator[str]:
    """Of the jobs in which a real bug meets a disabled test, the share that fail."""
    rows: Scores = defaultdict(list)
    for error, mimic in (("a new error", False), ("the flake's own error", True)):
        for retries in (True, False):
            for bot, scores in play(replace(_BUGGY, retries=retries, bugs_mimic=mimic), seeds).items():
                rows[f"{bot}, {error}"] += scores
    yield f"### Real bugs in disabled tests (worlds: {2 * seeds})"
    yield _table(rows, [CAUGHT, RANDOM_CAUGHT])


def _size(commits: int, seeds: int) -> Iterator[str]:
    scenarios = [Scenario(commits, retries, alone) for retries in (True, False) for alone in _PASS_ALONE]
    played = {scenario: play(scenario, seeds) for scenario in scenarios}

    def of(bot: str, chosen: Iterable[Scenario]) -> list[Score]:
        return [score for scenario in chosen for score in played[scenario][bot]]

    rows = {OURS: of(OURS, scenarios)}
    for bot in _BOTS:
        rows[f"{bot}, retries"] = of(bot, (it for it in scenarios if it.retries))
        rows[f"{bot}, no retries"] = of(bot, (it for it in scenarios if not it.retries))
    yield f"### {commits} commits a day (worlds: {seeds * len(scenarios)})"
    yield _table(rows, FIGURES)
    by_isolation = {
        f"{bot}, {alone:.0%} pass alone": of(bot, (it for it in scenarios if it.pass_alone == alone))
        for bot in (OURS, "PyTorch's")
        for alone in _PASS_ALONE
    }
    yield _table(by_isolation, [BACK])


def _table(rows: Scores, figures: Sequence[Figure]) -> str:
    lines = [["Rule", *(figure.title for figure in figures)], ["---"] * (1 + len(figures))]
    lines += [[name, *(figure.shown(scores) for figure in figures)] for name, scores in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
