"""How far back flakes count. Two weeks of a quiet repository are too few runs to show any."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice

from flakewarden.model.jobs import Origin, Run
from flakewarden.model.policy import Policy
from flakewarden.rules.timeline import Timeline

ENOUGH_COMMITS = 50
MOST_RUNS = 500  # bounds what is read from GitHub, and loaded for each decision
LONGEST_READ = timedelta(days=90)  # by default GitHub keeps no older artifact or log


def window_length(timeline: Timeline, start: datetime, policy: Policy, now: datetime) -> timedelta:
    """As people are told it: a window is said to stretch no further than its oldest result."""
    jobs = timeline.started_since(start) & timeline.usable
    stretch = now - timeline.jobs[jobs.min()].run.created_at if jobs else timedelta()
    return max(policy.disable.window, stretch)


def window_start(newest_first: Iterable[Run], policy: Policy, now: datetime) -> datetime:
    """The default window stretches to hold enough trunk commits. One that the policy sets is obeyed."""
    usual = now - policy.disable.window
    if "window" in policy.disable.model_fields_set:
        return usual
    oldest_kept, commits = now - policy.storage.keep, set()
    for count, run in enumerate(islice(newest_first, MOST_RUNS), 1):
        if run.origin(policy.jobs) is Origin.TRUNK:
            commits.add(run.sha)
        if count == MOST_RUNS or len(commits) == ENOUGH_COMMITS:
            return min(usual, max(run.created_at, oldest_kept))
    return min(usual, oldest_kept)
