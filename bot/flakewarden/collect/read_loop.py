"""Reads the backlog into the database, run by run: all of it for `sync`, and a share for a worker."""

from collections.abc import Callable, Sequence
from functools import partial

from flakewarden.collect.awaited import read_awaited_logs
from flakewarden.collect.backlog import backlog, by_priority
from flakewarden.collect.discover import discover
from flakewarden.collect.provider import GIVE_UP_AFTER, CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.put_aside import read_or_put_aside, riskiest_last
from flakewarden.collect.read_run import LeftOut, read_run
from flakewarden.collect.sample import LISTINGS, Sampler
from flakewarden.collect.shares import holding_shares, share_of
from flakewarden.collect.skim import known_to_report, skim_green, skim_idle, without_reports
from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.budget import Priority
from flakewarden.github.errors import GitHubError, RateLimitedError
from flakewarden.model.jobs import RunStatus, find_gaps

OnProgress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


def pull(repo: StoredRepo, ci: CiProvider, on_progress: OnProgress = no_progress) -> Pulled:
    """Read every finished attempt that is still unread, as far as the budget allows."""
    pulled = Pulled()
    with repo.store.reader_lock("all"):
        discover(repo, ci)
        if unread := backlog(repo):
            with holding_shares(repo, (share_of(run.status.run.id) for run in unread)):
                read_runs(repo, ci, backlog(repo), pulled, on_progress=on_progress)
        read_awaited_logs(repo, ci, pulled)
    return pulled


def read_runs(
    repo: StoredRepo,
    ci: CiProvider,
    runs: Sequence[Unread],
    pulled: Pulled,
    *,
    should_pause: Callable[[int], bool] = lambda done: False,
    on_progress: OnProgress = no_progress,
) -> Sequence[Unread]:
    """Gives the runs that a pause left. If it stops for any other cause, `pulled` says why."""
    whole_before = pulled.whole_runs
    with_jobs = skim_idle(repo, runs, pulled)
    loop = _Loop(repo, ci, pulled, should_pause, lambda done: on_progress(done, len(with_jobs)))
    for group in riskiest_last(repo, with_jobs):
        for priority, part in by_priority(repo, group).items():
            with ci.budget.spending_on(priority):
                if priority is Priority.RED:
                    loop.open(part, priority)
                else:
                    loop.read_green(part, priority)
    on_progress(len(runs), len(runs))
    pulled.unread = len(runs) - (pulled.whole_runs - whole_before)
    _note_starving(repo, pulled)
    if pulled.runs:
        _warn_of_gaps(repo, pulled)
    return loop.left


def open_runs(repo: StoredRepo, ci: CiProvider, runs: Sequence[RunStatus], on_progress: OnProgress) -> Pulled:
    """Read runs that are new to the database, each as closely as a red one."""
    pulled = Pulled()
    repo.store.runs.note(runs)
    loop = _Loop(repo, ci, pulled, lambda done: False, lambda done: on_progress(done, len(runs)))
    with ci.budget.spending_on(Priority.RED):
        loop.open([Unread(status, read=0, failing_since=None) for status in runs], Priority.RED)
    return pulled


class _Loop:
    def __init__(
        self,
        repo: StoredRepo,
        ci: CiProvider,
        pulled: Pulled,
        should_pause: Callable[[int], bool],
        on_progress: Callable[[int], None],
    ) -> None:
        self._repo, self._ci, self._pulled = repo, ci, pulled
        self._should_pause, self._on_progress = should_pause, on_progress
        self._sampler = Sampler(repo, ci.budget)
        self._done = self._failures_in_a_row = 0
        self.left: list[Unread] = []  # by a pause

    def read_green(self, runs: Sequence[Unread], priority: Priority) -> None:
        quiet = self._without_reports(runs)
        to_open = [run for run in runs if run not in quiet]
        unopened = self.open(self._sampler.in_order(to_open, priority), priority)
        # Last, as the others show which workflows write reports. There, a job without one is a gap.
        if quiet:
            with_gaps = skim_green(self._repo, [run for run in runs if run in quiet], self._pulled)
            unopened += self.open(with_gaps, priority)
        if self._pulled.is_short:
            self._repo.store.backlog.pass_over([run.status for run in unopened if not run.can_wait])

    def open(self, runs: Sequence[Unread], priority: Priority) -> list[Unread]:
        """Gives those that it had to stop short of."""
        for index, run in enumerate(runs):
            self._on_progress(self._done)
            if self.left or self._should_pause(self._done):
                self.left += runs[index:]
                break
            if not self._pulled.stopped:
                left_out = partial(self._sampler.left_out, priority=priority, runs_left=len(runs) - index)
                self._read(run, left_out)
            if self._pulled.stopped:
                return list(runs[index:])
            self._done += 1
        return []

    def _read(self, run: Unread, left_out: LeftOut) -> None:
        repo, pulled = self._repo, self._pulled

        def read() -> None:
            is_dealt_with = read_run(repo, self._ci, run, pulled, left_out)
            self._failures_in_a_row = 0 if is_dealt_with else self._failures_in_a_row + 1

        try:
            self._ci.budget.check(LISTINGS + 1)
            read_or_put_aside(repo, run.status, pulled, read)
        except RateLimitedError as error:
            pulled.stop_for(error)
        if self._failures_in_a_row >= GIVE_UP_AFTER:
            pulled.stopped = "GitHub keeps failing. The next sync resumes."

    def _without_reports(self, runs: Sequence[Unread]) -> set[Unread]:
        if self._pulled.stopped or self.left:
            return set()
        try:
            return without_reports(self._repo, self._ci, runs, self._pulled)
        except GitHubError:  # each run is opened instead, which meets a lasting refusal again and says so
            return set()


def _note_starving(repo: StoredRepo, pulled: Pulled) -> None:
    """The longer a repository starves, the larger its next turn."""
    since = repo.store.repository().starved_since
    is_starving = pulled.is_short and not (pulled.reports or pulled.logs)
    if is_starving != bool(since):
        repo.store.update(starved_since=repo.clock() if is_starving else None)


def _warn_of_gaps(repo: StoredRepo, pulled: Pulled) -> None:
    reporting = known_to_report(repo)
    pulled.known_to_report = bool(reporting) or repo.store.jobs.any_from_logs()
    for job in find_gaps(pulled.silent_jobs, reporting):
        pulled.warn(
            f'Job "{job.name}" has no report, so it is a gap. Either it wrote none, or its artifact '
            'expired or was erased by "Re-run all jobs".',
            job.url,
        )
