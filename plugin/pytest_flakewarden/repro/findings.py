"""What a search found, and how it is told."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from pytest_flakewarden.repro.command_lines import Commands
from pytest_flakewarden.repro.trials import Experiment

_LOOPS = 200


class Cause(str, Enum):
    ORDER = "order"
    HASH_SEED = "hash-seed"
    RANDOM_SEED = "random-seed"
    INTERMITTENT = "intermittent"
    BROKEN = "broken"
    NONE = "none"


class SearchResult(NamedTuple):
    cause: Cause
    explanation: str
    failing: Experiment | None = None
    passing: Experiment | None = None  # the same without the cause
    polluters: tuple[str, ...] = ()  # tests, and files that act when they are collected

    @property
    def needs_polluters(self) -> bool:
        """It is without them that the test fails."""
        return bool(self.polluters) and self.failing is not None and self.failing == self.failing.alone

    def command(self, commands: Commands, target: str) -> str:
        if self.failing is None:
            return ""
        once = commands.to_paste(self.failing, target)
        if self.cause is Cause.INTERMITTENT:
            return f"(for i in $(seq {_LOOPS}); do {once} || exit 1; done)"
        return once


def of_order(trial: Experiment, collected: tuple[str, ...], *, fails: bool) -> SearchResult:
    """`trial` ends otherwise than the test alone does. `collected` are the files that it needs for that."""
    conditions = [f"{test} has run" for test in trial.before] + [f"{file} is collected" for file in collected]
    after = " and ".join(conditions)
    polluters = (*trial.before, *collected)
    if fails:
        return SearchResult(
            Cause.ORDER, f"It passes alone, and fails after {after}.", trial, trial.alone, polluters
        )
    return SearchResult(
        Cause.ORDER, f"It fails alone, and passes after {after}.", trial.alone, trial, polluters
    )


def of_seeds(failing: Experiment, passing: Experiment) -> SearchResult:
    if failing.hash_seed != passing.hash_seed:
        seeds = f"It fails with PYTHONHASHSEED={failing.hash_seed}, and passes with {passing.hash_seed}."
        return SearchResult(Cause.HASH_SEED, f"{seeds} Look for the order of a set.", failing, passing)
    seeds = f"It fails with the random seed {failing.random_seed}, and passes with {passing.random_seed}."
    return SearchResult(Cause.RANDOM_SEED, seeds, failing, passing)


def of_chance(trial: Experiment, *, failures: int, runs: int) -> SearchResult:
    explanation = (
        f"It failed in {failures} of {runs} runs with the same order and seeds. "
        "Look for timing, threads, the network, or randomness that takes no seed."
    )
    return SearchResult(Cause.INTERMITTENT, explanation, trial)
