"""The search's reasoning, with a function in the place of pytest, so that luck gets thousands of chances."""

import itertools
import random

import pytest

from pytest_flakewarden.repro.lab import Lab, OutOfTimeError
from pytest_flakewarden.repro.search import CauseSearch
from pytest_flakewarden.repro.trials import CollectedSuite, Experiment, TrialOutcome

TESTS = tuple(f"{file}.py::{number}" for file in "abc" for number in range(10))
TARGET = "b.py::5"


@pytest.fixture(autouse=True)
def seeded_shuffles(monkeypatch):
    shuffler = random.Random(0)
    monkeypatch.setattr(random, "SystemRandom", lambda: shuffler)


class ImaginedLab(Lab):
    def __init__(self, fails, *, forks=True, fails_in_forks=None, most_runs=10_000):
        super().__init__(None, TARGET, 0)
        self.fails = {False: fails, True: fails_in_forks or fails}
        self.forks, self.most_runs = forks, most_runs

    def collect(self, seeds):
        suite = CollectedSuite(TESTS, ("a.py", "b.py", "c.py"))
        self._surveyed = seeds._replace(files=suite.files) if self.forks else None
        self._forks_take_seeds = True
        return suite

    def run(self, trial):
        return self.imagine(trial, forked=self.can_fork(trial))

    def run_as_pasted(self, trial):
        return self.imagine(trial, forked=False)

    def output(self):
        return ""

    def imagine(self, trial, *, forked):
        self.runs += 1
        if self.runs > self.most_runs:
            raise OutOfTimeError
        outcome = TrialOutcome.FAILED if self.fails[forked](trial) else TrialOutcome.PASSED
        self.history[trial, forked].append(outcome)
        return outcome


def search(fails, target=TARGET, **lab):
    return CauseSearch(ImaginedLab(fails, **lab), target, Experiment(0, None), lambda line: None).run()


def uncleaned(trial):
    return [test for test in trial.before if test in ("a.py::1", "a.py::2")][-1:] == ["a.py::1"]


@pytest.mark.parametrize("forks", [True, False])
@pytest.mark.parametrize(
    ("fails", "cause", "polluters"),
    [
        (lambda trial: "a.py::3" in trial.before, "order", {"a.py::3"}),
        (lambda trial: "c.py::3" in trial.before, "order", {"c.py::3"}),
        (lambda trial: "a.py::3" not in trial.before, "order", {"a.py::3"}),
        (
            lambda trial: {"a.py::0", "a.py::9", "b.py::2"} <= {*trial.before},
            "order",
            {"a.py::0", "a.py::9", "b.py::2"},
        ),
        (uncleaned, "order", {"a.py::1"}),
        (lambda trial: "c.py" in trial.files, "order", {"c.py"}),
        (lambda trial: "c.py" in trial.files and "a.py::3" in trial.before, "order", {"c.py", "a.py::3"}),
        (lambda trial: trial.hash_seed == 20, "hash-seed", set()),
        (lambda trial: trial.hash_seed != 20, "hash-seed", set()),
        (lambda trial: trial.random_seed == 20, "random-seed", set()),
        (lambda trial: True, "broken", set()),
    ],
)
def test_the_cause_is_named_with_a_trial_that_fails(fails, cause, polluters, forks):
    finding = search(fails, forks=forks)
    assert (finding.cause, set(finding.polluters)) == (cause, polluters)
    assert fails(finding.failing)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_luck_is_not_blamed_on_an_order_or_a_seed(rate):
    chance = random.Random(1)
    causes = [search(lambda trial: chance.random() < rate).cause for _ in range(100)]
    assert set(causes) <= {"intermittent", "none"}
    assert causes.count("none") <= 2


@pytest.mark.parametrize("pattern", ["F.", ".F", "..F", "FF..", "FFFFFFFF........"])
def test_a_rhythm_is_not_blamed_on_an_order_or_a_seed(pattern):
    beats = itertools.cycle(pattern)
    assert search(lambda trial: next(beats) == "F").cause == "intermittent"


def test_a_test_that_draws_random_numbers_is_not_blamed_on_its_neighbours():
    chance = random.Random(1)

    def fails(trial):
        return (chance if trial.random_seed is None else random.Random(trial.random_seed)).random() < 0.4

    assert {search(fails).cause for _ in range(100)} == {"random-seed"}


@pytest.mark.parametrize("needs_it", [True, False])
def test_what_stays_on_the_disk_is_not_taken_for_luck(needs_it):
    disk = set()

    def fails(trial):
        disk.update(trial.before)
        return ("a.py::3" in disk) != needs_it

    finding = search(fails)
    assert finding.cause == "none"
    assert "left a file" in finding.explanation


def test_what_happens_only_in_forks_is_not_believed():
    finding = search(lambda trial: "a.py::3" in trial.before, fails_in_forks=lambda trial: True)
    assert finding.polluters == ("a.py::3",)


def test_it_says_so_when_it_finds_nothing_or_has_no_time_to_check():
    assert search(lambda trial: False).explanation.startswith("Found no cause. It failed in 0 of")
    hurried = search(lambda trial: "a.py::3" in trial.before, most_runs=22)
    assert (hurried.cause, hurried.polluters) == ("none", ())
    assert "budget ran out" in hurried.explanation


def test_a_mistyped_test_is_refused_with_the_names_near_it():
    with pytest.raises(pytest.UsageError, match=r"(?s)collects no test b\.py::55.*b\.py::5"):
        search(lambda trial: True, target="b.py::55")
