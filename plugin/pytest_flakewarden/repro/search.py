"""Tries orders and seeds until the test's outcome changes, and then checks what changed it.

A guess may come from luck, or from a fork that differs from a new process. So nothing is named until its
command has failed every time, and has passed every time without the cause, in new processes.
"""

from __future__ import annotations

import difflib
import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pytest

from pytest_flakewarden.repro import findings
from pytest_flakewarden.repro.findings import Cause, SearchResult
from pytest_flakewarden.repro.lab import Lab, OutOfTimeError
from pytest_flakewarden.repro.narrowing import narrow
from pytest_flakewarden.repro.trials import CollectedSuite, Experiment, TrialOutcome, files_of

# Runs each way. A test that fails at random passes n of them at most once in 4**n times.
CHECKS = 7
CHECKS_AFTER_FORKS = 3  # in new processes, where forks have passed the full number

ROUNDS = 8
HASH_SEEDS = 6  # in each round
RANDOM_SEEDS = 25
FEWEST_REPEATS, MOST_REPEATS = 10, 100  # of a trial that has ended both ways
FEWEST_RUNS_IF_BROKEN = 20

Guess = Callable[[], "SearchResult | None"]


class CauseSearch:
    def __init__(self, lab: Lab, target: str, start: Experiment, show: Callable[[str], None]) -> None:
        """`start` has the seeds to begin with."""
        self._lab = lab
        self._target = target
        self._alone = start
        self._seeded = start._replace(random_seed=start.random_seed or 0)
        self._show = show
        self._started_at = time.monotonic()

    def run(self, preceding: Callable[[CollectedSuite], Sequence[str]] | None = None) -> SearchResult:
        """`preceding` gives the tests that ran before it in a job where it failed."""
        try:
            self._begin()
            for guess in self._guesses(preceding(self._suite) if preceding else None):
                if finding := self._checked(guess):
                    return finding
                if any(trial.random_seed is not None for trial in self._unsteady()):
                    break
            self._repeat_unsteady()
        except OutOfTimeError:
            return self._without_cause(" The budget ran out: raise --flakewarden-repro-budget.")
        return self._without_cause("")

    def _progress(self, step: str) -> None:
        self._show(f"{time.monotonic() - self._started_at:5.0f} s  {step}")

    def _begin(self) -> None:
        self._progress("collecting the tests")
        self._suite = self._lab.collect(self._alone)
        if self._target not in self._suite.tests:
            raise pytest.UsageError(_not_collected(self._target, self._suite, self._lab.output()))
        outcome = self._lab.run(self._alone)
        self._progress(f"alone, it {outcome.value}")
        if outcome is TrialOutcome.NOT_RUN:
            raise pytest.UsageError(f"{self._target} is skipped or cannot run alone:\n{self._lab.output()}")

    def _guesses(self, recorded: Sequence[str] | None) -> Iterator[Guess]:
        """The likeliest first, and a little of each kind in turn, as the budget may end at any point."""
        tests = self._suite.tests
        others = [test for test in tests if test != self._target]
        if recorded is not None:
            yield partial(self._try_order, recorded, "that preceded it in the report")
        yield partial(self._try_order, tests[: tests.index(self._target)], "that precede it")
        for number in range(ROUNDS):
            yield partial(self._try_random_seeds, _batch(number, RANDOM_SEEDS))
            if number == 0:
                yield partial(self._try_order, others, "of the whole suite")
            yield partial(self._try_hash_seeds, _batch(number, HASH_SEEDS))
            # One test may clean up after another, so that only some orders show the polluter.
            shuffled = random.Random(number).sample(others, len(others)) if number else others[::-1]
            yield partial(self._try_order, shuffled, "in another order")

    def _try_order(self, before: Sequence[str], which: str) -> SearchResult | None:
        if self._unsteady():
            return None
        self._progress(f"trying it after the {len(before)} tests {which}")
        trial = self._alone._replace(before=tuple(before), files=self._suite.files)
        outcome = self._lab.outcome(trial)
        if outcome in (self._lab.outcome(self._alone), TrialOutcome.NOT_RUN):
            return None
        self._progress(f"it {outcome.value}: narrowing them down")
        tests = narrow(before, lambda tests: self._lab.outcome(trial._replace(before=tests)) is outcome)
        trial = trial._replace(before=tests)
        if tests and not self._forks_agree(trial, trial._replace(before=())):
            return None
        trial, collected = self._with_fewest_files(trial, outcome)
        if trial == self._alone:
            return None
        return findings.of_order(trial, collected, fails=outcome is TrialOutcome.FAILED)

    def _with_fewest_files(
        self, trial: Experiment, outcome: TrialOutcome
    ) -> tuple[Experiment, tuple[str, ...]]:
        """Also gives the files that matter although none of their tests runs."""
        plain = trial._replace(files=())
        if self._lab.outcome(plain) is outcome:
            return plain, ()
        running = files_of([*trial.before, self._target])

        def collecting(extra: tuple[str, ...]) -> Experiment:
            return trial._replace(files=tuple(file for file in trial.files if file in (*running, *extra)))

        idle = [file for file in trial.files if file not in running]
        needed = narrow(idle, lambda extra: self._lab.outcome(collecting(extra)) is outcome)
        return (collecting(needed) if needed or trial.before else plain), needed

    def _try_random_seeds(self, seeds: range) -> SearchResult | None:
        """Only forks are cheap enough for so many. Each hash seed comes with a new random seed as well."""
        first = self._seeded._replace(files=self._suite.files)
        trials = [first._replace(random_seed=seed) for seed in seeds]
        if not all(map(self._lab.can_fork, trials)):
            return None
        self._progress(f"trying the random seeds {seeds[0]} to {seeds[-1]}")
        other = next((trial for trial in trials if self._differ(first, trial)), None)
        if other is None or not self._forks_agree(first, other):
            return None
        failing, passing = self._failing_first(first, other)
        return findings.of_seeds(failing.alone, passing.alone)

    def _try_hash_seeds(self, seeds: range) -> SearchResult | None:
        self._progress(f"trying the hash seeds {seeds[0]} to {seeds[-1]}")
        trials = (Experiment(hash_seed=seed, random_seed=seed) for seed in seeds)
        other = next((trial for trial in trials if self._differ(self._seeded, trial)), None)
        if other is None:
            return None
        halfway = self._seeded._replace(random_seed=other.random_seed)
        pair = (halfway, other) if self._differ(halfway, other) else (self._seeded, halfway)
        return findings.of_seeds(*self._failing_first(*pair))

    def _differ(self, one: Experiment, other: Experiment) -> bool:
        outcomes = {self._lab.outcome(one), self._lab.outcome(other)}
        return outcomes == {TrialOutcome.PASSED, TrialOutcome.FAILED}

    def _failing_first(self, one: Experiment, other: Experiment) -> tuple[Experiment, Experiment]:
        return (one, other) if self._lab.outcome(one) is TrialOutcome.FAILED else (other, one)

    def _forks_agree(self, one: Experiment, other: Experiment) -> bool:
        """Weeds out luck before any new process is spent on it."""
        if not self._lab.can_fork(one):
            return True
        return _holds(*self._failing_first(one, other), self._lab.run, CHECKS)

    def _checked(self, guess: Guess) -> SearchResult | None:
        finding = guess()
        if not (finding and finding.failing and finding.passing):
            return None
        self._progress("checking a cause both ways")
        times = CHECKS_AFTER_FORKS if self._held_in_forks(finding.failing, finding.passing) else CHECKS
        if _holds(finding.failing, finding.passing, self._lab.run_as_pasted, times):
            return finding
        self._progress("that was not it")
        if self._lab.is_forking and not self._unsteady():  # so it was not luck that misled us
            self._lab.stop_forking()
            return self._checked(guess)
        return None

    def _held_in_forks(self, failing: Experiment, passing: Experiment) -> bool:
        """A fork has every file collected, so it cannot tell trials apart that differ only in those."""
        in_forks = {trial._replace(files=self._suite.files) for trial in (failing, passing)}
        runs = [len(self._lab.history.get((trial, True), ())) for trial in in_forks]
        return len(in_forks) == 2 and min(runs) > CHECKS

    def _unsteady(self) -> dict[Experiment, list[TrialOutcome]]:
        """The trials that have both passed and failed, the simplest first."""
        found = {
            trial: outcomes
            for (trial, _), outcomes in self._lab.history.items()
            if TrialOutcome.PASSED in outcomes and TrialOutcome.FAILED in outcomes
        }
        simplest = sorted(found, key=lambda trial: (trial.random_seed is None, len(trial.before)))
        return {trial: found[trial] for trial in simplest}

    def _repeat_unsteady(self) -> None:
        if trial := next(iter(self._unsteady()), None):
            self._progress("it passes and fails with nothing changed: repeating it")
            for count in range(1, MOST_REPEATS + 1):
                self._lab.run(trial)
                if count >= FEWEST_REPEATS and _goes_back_and_forth(self._unsteady()[trial]):
                    break

    def _without_cause(self, remark: str) -> SearchResult:
        for trial, outcomes in self._unsteady().items():
            if _goes_back_and_forth(outcomes):
                shown = trial if trial.before else trial.alone
                return findings.of_chance(
                    shown, failures=outcomes.count(TrialOutcome.FAILED), runs=len(outcomes)
                )
        seen = [outcome for outcomes in self._lab.history.values() for outcome in outcomes]
        failures = seen.count(TrialOutcome.FAILED)
        if TrialOutcome.PASSED not in seen and failures >= FEWEST_RUNS_IF_BROKEN:
            explanation = f"It failed in all {failures} runs, whatever the order and the seeds.{remark}"
            return SearchResult(Cause.BROKEN, explanation, self._alone)
        if failures and TrialOutcome.PASSED in seen and not remark:
            remark = " The change did not repeat: it is a rare flake, or a test left a file or a record."
        return SearchResult(
            Cause.NONE, f"Found no cause. It failed in {failures} of {len(seen)} runs.{remark}"
        )


def _holds(
    failing: Experiment, passing: Experiment, run: Callable[[Experiment], TrialOutcome], times: int
) -> bool:
    # Shuffled, or a test that fails every other time, or for a while, would seem to follow the cause.
    expected = [(failing, TrialOutcome.FAILED), (passing, TrialOutcome.PASSED)] * times
    random.SystemRandom().shuffle(expected)
    return all(run(trial) is outcome for trial, outcome in expected)


def _goes_back_and_forth(outcomes: list[TrialOutcome]) -> bool:
    """One change alone may come from something that a test has left on the disk."""
    ran = [outcome for outcome in outcomes if outcome is not TrialOutcome.NOT_RUN]
    return sum(earlier is not later for earlier, later in zip(ran, ran[1:])) > 1


def _batch(number: int, size: int) -> range:
    return range(number * size + 1, (number + 1) * size + 1)


def _not_collected(target: str, suite: CollectedSuite, output: str) -> str:
    problem = f"--flakewarden-repro: pytest collects no test {target}."
    cases = [test for test in suite.tests if test.startswith((f"{target}[", f"{target}::"))]
    neighbours = [test for test in suite.tests if files_of([test]) == files_of([target])]
    if near := cases[:5] or difflib.get_close_matches(target, neighbours or suite.tests):
        return f"{problem} Name one test, such as:\n  " + "\n  ".join(near)
    return f"{problem}\n{output}"
