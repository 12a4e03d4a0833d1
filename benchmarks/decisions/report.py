"""Plays the cases, and gives their figures in Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil

from benchmarks.decisions.cases import SECTIONS, Case
from benchmarks.decisions.figures import Score
from benchmarks.decisions.peers import PyTorch, TrunkLike
from benchmarks.decisions.product import Flakewarden
from benchmarks.decisions.replay import SETUPS, Totals
from benchmarks.decisions.simulation import Bot, Simulation
from benchmarks.decisions.world import HOUR, World
from flakewarden.model.policy import Policy

OURS = "flakewarden"


@dataclass(frozen=True)
class Plan:
    policy: Policy = field(default_factory=Policy)
    first_seed: int = 0
    share: float = 1  # of each case's worlds
    decide_every: int = 8 * HOUR
    only: str = ""  # words in a case's title, or in its section's


def report(plan: Plan) -> Iterator[str]:
    """A part at a time, as each is ready."""
    for section in SECTIONS:
        cases = [
            case for case in section.cases if plan.only.lower() in f"{section.title}: {case.title}".lower()
        ]
        rows = [(case, bot, scores) for case in cases for bot, scores in play(case, plan).items()]
        if not rows:
            continue
        yield f"### {section.title}"
        for figures in section.tables:
            yield _table(
                ["Setting (worlds)", "Rule", *(figure.title for figure in figures)],
                (
                    [f"{case.title} ({len(scores)})", bot, *(figure.shown(scores) for figure in figures)]
                    for case, bot, scores in rows
                ),
            )


def play(case: Case, plan: Plan) -> dict[str, list[Score]]:
    """Each bot's score in each world."""
    scores = defaultdict(list)
    for seed in range(plan.first_seed, plan.first_seed + ceil(case.worlds * plan.share)):
        world = World(case.scenario, seed)
        for name, bot in _bots(case, world, plan.policy):
            scores[name].append(Score.of(Simulation(world, bot, plan.decide_every).play(), world))
    return scores


def history_table(by_setup: Mapping[str, Totals]) -> str:
    return _table(
        ["Setup", "Flake-red jobs that end green", "Persistent failures hidden", "Extra jobs"],
        (
            [
                SETUPS[setup].title,
                _share(totals.flake_red_removed, totals.flake_red),
                _share(totals.persistent_hidden, totals.persistent_red),
                _share(totals.extra_jobs, totals.jobs),
            ]
            for setup, totals in by_setup.items()
        ),
    )


def _bots(case: Case, world: World, policy: Policy) -> Iterator[tuple[str, Bot]]:
    yield OURS, Flakewarden(policy, [*world.flaky, *world.sound], reruns=case.bot_reruns)
    if case.with_peers:
        yield "Trunk-like", TrunkLike()
    if case.with_peers and case.scenario.retries:  # it is made for CI that retries, and does nothing without
        yield "PyTorch's", PyTorch()


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "-"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, ["---"] * len(heads), *rows))
