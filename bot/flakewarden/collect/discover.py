"""Finds new runs, and new attempts of old ones, in a handful of requests.

A re-run keeps its place in GitHub's list, so a cursor alone would miss it. Each sync therefore sweeps a
little more of the window, and looks at once at any run that has a new artifact.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.uploads import move_off_trunk, set_clocks_right
from flakewarden.context import StoredRepo
from flakewarden.github import OVERLAP
from flakewarden.github.budget import Priority
from flakewarden.github.errors import OverBudgetError
from flakewarden.model.jobs import RunStatus

_SWEEP_PAGES = 2
_UPLOAD_PAGES = 10
_SWEEP_EVERY = timedelta(minutes=15)  # while requests are short


def discover(
    repo: StoredRepo,
    ci: CiProvider,
    *,
    is_stopping: Callable[[], bool] = lambda: False,
    again: Iterable[RunStatus] = (),
) -> None:
    """The runs in `again` are looked at now, and not when the sweep comes to them."""
    state, now = repo.store.repository(), repo.clock()
    lister = _Lister(repo, ci, now)
    set_clocks_right(repo)
    if state.artifact_patterns != repo.policy.jobs.artifacts:
        repo.store.backlog.mark_unread(lister.start)
        repo.store.update(artifact_patterns=repo.policy.jobs.artifacts)

    since = state.runs_listed_at and state.runs_listed_at - OVERLAP
    newest = lister.walk()
    with ci.budget.spending_on(Priority.ISSUES):  # nothing can be decided without it
        reached = _walk_past(since, newest)
    if reached is None:  # the whole window is listed
        # If the last listing is older than all that this one covers, the runs between them stay unseen.
        is_unbroken = state.runs_listed_at and state.runs_listed_at >= lister.start
        listed_from = min(state.listed_from or now, lister.start) if is_unbroken else lister.start
        repo.store.update(runs_listed_at=now, listed_from=listed_from, sweep_at=None)
        return
    listed_from = min(state.listed_from or reached, reached)
    repo.store.update(runs_listed_at=now, listed_from=listed_from)

    with suppress(OverBudgetError), ci.budget.spending_on(Priority.RED):
        is_short = ci.budget.is_short(Priority.HOUSEKEEPING)
        is_searching = not is_short or _is_sweep_due(state.runs_listed_at, now)
        if listed_from > lister.start:
            # The first listing is not yet whole, so it goes on for as long as it may.
            for oldest in newest if listed_from == reached else lister.walk(listed_from):
                repo.store.update(listed_from=oldest or lister.start)
                if is_stopping():
                    break
        elif is_searching and lister.sweep(resume_at=state.sweep_at, newest=reached):
            return
        uploading = _with_new_artifacts(repo, ci, since) if since and is_searching else []
        lister.revisit([*repo.store.backlog.unfinished(now), *uploading, *again])


def _walk_past(moment: datetime | None, walk: Iterator[datetime | None]) -> datetime | None:
    """How far back it then is. With no `moment`, it takes one step."""
    return next((oldest for oldest in walk if not oldest or not moment or oldest < moment), None)


def _is_sweep_due(listed_at: datetime | None, now: datetime) -> bool:
    """In the first sync of each quarter of an hour."""
    period = _SWEEP_EVERY.total_seconds()
    return not listed_at or listed_at.timestamp() // period != now.timestamp() // period


def _with_new_artifacts(repo: StoredRepo, ci: CiProvider, since: datetime) -> list[RunStatus]:
    uploads = ci.uploads(since, pages=_UPLOAD_PAGES)
    return [status for status in repo.store.runs.among(uploads) if uploads[status.run.id] > status.updated_at]


class _Lister:
    def __init__(self, repo: StoredRepo, ci: CiProvider, now: datetime) -> None:
        self._repo, self._ci, self._now = repo, ci, now
        self.start = repo.store.runs.read_from(repo.policy, now)
        self._seen: set[int] = set()

    def walk(self, until: datetime | None = None) -> Iterator[datetime | None]:
        """Note a page of runs at each step, and give how far back it reached: None at the end."""
        for page, more in self._ci.runs(self.start, until):
            wanted = [status for status in page if status.run.matters(self._repo.policy.jobs)]
            self._repo.store.runs.note(wanted)
            move_off_trunk(self._repo, (status.run for status in wanted))
            self._seen.update(status.run.id for status in page)
            # Each page may show the repository to be busier, and so its window to be shorter.
            self.start = self._repo.store.runs.read_from(self._repo.policy, self._now)
            oldest = min((status.run.created_at for status in page), default=self.start)
            if not more or oldest < self.start:
                yield None
                return
            yield oldest

    def sweep(self, *, resume_at: datetime | None, newest: datetime) -> bool:
        """A few more pages of the runs before `newest`. Whether they were all that there are."""
        until = min(resume_at, newest) if resume_at and resume_at > self.start else newest
        *_, reached = islice(self.walk(until), _SWEEP_PAGES)
        self._repo.store.update(sweep_at=reached)
        return reached is None and until == newest

    def revisit(self, statuses: list[RunStatus]) -> None:
        """A page costs what one run does, and often holds the next one too."""
        for run in sorted((status.run for status in statuses), key=lambda run: run.created_at, reverse=True):
            if run.id not in self._seen and run.created_at >= self.start:
                next(self.walk(run.created_at))
