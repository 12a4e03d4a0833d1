"""Which worlds are simulated, and which figures are reported of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from benchmarks.decisions import figures
from benchmarks.decisions.figures import Figure
from benchmarks.decisions.world import Outages, Scenario

_LINUX = ("linux",)


class Case(NamedTuple):
    title: str
    scenario: Scenario
    worlds: int  # in the full run
    bot_reruns: bool = True
    with_peers: bool = False


class Section(NamedTuple):
    title: str
    cases: Sequence[Case]
    tables: Sequence[Sequence[Figure]]


def _by_who_reruns(title: str, scenario: Scenario, worlds: int) -> Iterator[Case]:
    no_people = replace(scenario, people_rerun=False)
    yield Case(f"{title}, only the bot re-runs", no_people, worlds)
    yield Case(f"{title}, only people re-run", scenario, worlds, bot_reruns=False)
    yield Case(f"{title}, nobody re-runs", no_people, worlds, bot_reruns=False)


_SIZES = [
    Case(f"{commits} a day, {retrying}", Scenario(commits, retries, days=days), worlds, with_peers=True)
    for commits, days, worlds in ((3, 120, 8), (30, 120, 3), (300, 60, 1))
    for retrying, retries in (("retries", True), ("no retries", False))
]
_SETTINGS = [
    *_by_who_reruns("3 a day, one platform", Scenario(3, platforms=_LINUX), 12),
    *_by_who_reruns("3 a day, three platforms", Scenario(3), 4),
    *_by_who_reruns("30 a day, one platform", Scenario(30, platforms=_LINUX), 2),
    Case(
        "3 a day, one platform, bugs repeat their errors", Scenario(3, platforms=_LINUX, bugs_mimic=True), 6
    ),
    Case("3 a day, half of the flakes pass alone", Scenario(3, pass_alone=0.5), 4),
    Case("30 a day, bugs in flaky tests too", Scenario(30, bugs_in_flaky=True), 2),
]

_OUTAGES = Scenario(300, outages=Outages.SMALL, flaky=0, together=0, sound=200, days=12)
_SMALL_OUTAGES = [
    Case("Small outages", _OUTAGES, 2, with_peers=True),
    Case(
        "Small outages, retries", replace(_OUTAGES, outages=Outages.PATCHY, retries=True), 2, with_peers=True
    ),
]

_ONE_FLAKE = Scenario(3, people_rerun=False, flaky=1, together=0, sound=1, breakages=0.07, lasting=True)
_QUIET = replace(_ONE_FLAKE, commits=2 / 7, rate=0.1, days=182, breakages=0, platforms=_LINUX)
_SINGLE_FLAKES = [
    Case("A 10% flake, two commits a week, the bot re-runs", _QUIET, 30),
    Case("A 10% flake, two commits a week, nobody re-runs", _QUIET, 30, bot_reruns=False),
    Case("A 70% flake, 3 a day, the bot re-runs", replace(_ONE_FLAKE, rate=0.7), 6),
    Case("A 70% flake, 3 a day, nobody re-runs", replace(_ONE_FLAKE, rate=0.7), 6, bot_reruns=False),
]

_PLANTED_BUGS = [
    Case(f"{error}, {retrying}", Scenario(10, retries, bugs_in_flaky=True, bugs_mimic=mimic), 2)
    for error, mimic in (("A new error", False), ("The flake's own error", True))
    for retrying, retries in (("retries", True), ("no retries", False))
]

_SOUND = (figures.SOUND_DISABLED, figures.ANY_SOUND_DISABLED)
_TARGETS = (figures.REMOVED, *_SOUND, figures.BACK, figures.DAYS, figures.OPENINGS, figures.CHANGES)
_COSTS = (
    figures.DAYS_DISABLED,
    figures.SOUND_DAYS_DISABLED,
    figures.EXTRA_JOBS,
    figures.HIDDEN,
    figures.RANDOM_HIDDEN,
    figures.PROPOSED_HIDDEN,
)
SECTIONS = (
    Section("Beside other rules", _SIZES, [_TARGETS, _COSTS]),
    Section("Other settings", _SETTINGS, [(*_TARGETS, figures.EXTRA_JOBS)]),
    Section("Outages", _SMALL_OUTAGES, [_SOUND]),
    Section("One flake", _SINGLE_FLAKES, [(figures.FLAKY_DISABLED, figures.REMOVED)]),
    Section("Planted bugs", _PLANTED_BUGS, [(figures.CAUGHT, figures.RANDOM_CAUGHT, figures.TURNED_RED)]),
)
