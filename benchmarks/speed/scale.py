"""How large each measurement is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    tests: int  # in a job
    jobs: int  # read for the rows on storage, memory and workers
    history: int  # runs, of four jobs each
    issues: int
    window: int  # runs on GitHub, for the row on requests
    requests: int  # for the list
    plugin_tests: int
    # For an idle sync, which is also measured at ten times each of these three.
    small_jobs: int
    flaky_tests: int
    dead_names: int
    growth_runs: int  # over which the last two are spread
    repeats: int  # of which the least time counts
    rounds: int  # of which the median counts
    start_method: str  # a forked process starts sooner, but hides some of its memory


FULL = Scale(
    tests=100_000,
    jobs=16,
    history=250,
    issues=500,
    window=500,
    requests=3000,
    plugin_tests=10_000,
    small_jobs=5000,
    flaky_tests=1000,
    dead_names=200_000,
    growth_runs=100,
    repeats=3,
    rounds=5,
    start_method="spawn",
)
QUICK = Scale(
    tests=400,
    jobs=4,
    history=6,
    issues=4,
    window=3,
    requests=200,
    plugin_tests=100,
    small_jobs=20,
    flaky_tests=50,
    dead_names=30,
    growth_runs=3,
    repeats=1,
    rounds=1,
    start_method="forkserver",
)
