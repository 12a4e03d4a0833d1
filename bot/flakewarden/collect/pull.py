"""Reads finished attempts from GitHub Actions into the database."""

from collections.abc import Callable

from flakewarden.collect.discover import discover
from flakewarden.collect.read_run import GIVE_UP_AFTER, Pulled, read_run
from flakewarden.context import ConnectedRepo
from flakewarden.db.runs import Unread
from flakewarden.github.errors import RateLimitedError
from flakewarden.pull_requests.advise import is_watched
from flakewarden.pull_requests.tips import branch_tips

OnProgress = Callable[[int, int], None]

NEARLY_USED_UP = "GitHub's rate limit is nearly used up. A sync after it is renewed resumes."
_RESERVE = 100  # requests kept for the issues


def pull(repo: ConnectedRepo, on_progress: OnProgress = lambda done, total: None) -> Pulled:
    """Read every finished attempt that is still unread, as far as the rate limit allows."""
    discover(repo, may_go_on=lambda: may_read(repo))
    unread, pulled, failures = to_read(repo), Pulled(), 0
    for done, run in enumerate(unread):
        on_progress(done, len(unread))
        if not may_read(repo):
            pulled.stopped = NEARLY_USED_UP
            break
        try:
            failures = 0 if read_run(repo, run, pulled) else failures + 1
        except RateLimitedError as error:
            pulled.stopped = str(error)
            break
        if failures >= GIVE_UP_AFTER:
            pulled.stopped = "GitHub keeps failing. The next sync resumes."
            break
    on_progress(len(unread), len(unread))
    pulled.unread = len(unread) - pulled.runs
    report_gaps(repo, pulled)
    return pulled


def may_read(repo: ConnectedRepo) -> bool:
    api = repo.remote.api
    # Enterprise Server's limit may be set so low that the whole reserve would leave nothing.
    return api.remaining is None or api.remaining > min(_RESERVE, api.limit // 3)


def to_read(repo: ConnectedRepo) -> list[Unread]:
    """Evidence first. A stranger's run is worth its requests only while a pull request waits for it."""
    runs, policy, now = repo.store.runs, repo.policy, repo.clock()
    start = now - policy.reach
    trusted = sorted(runs.unread(start), key=lambda run: run.failing_since is not None)
    if not (policy.pull_requests.comment or policy.pull_requests.check):
        return trusted
    if not (untrusted := runs.unread_untrusted(start)):
        return trusted
    state, given = repo.store.repository(), runs.advice.all()
    found = branch_tips(runs.listed(start), policy.jobs)
    watched = (tip for tip in found if is_watched(tip, given.get(tip.label), state, now))
    wanted = {status.run.id for tip in watched for status in tip.runs}
    return trusted + [run for run in untrusted if run.status.run.id in wanted]


def report_gaps(repo: ConnectedRepo, pulled: Pulled) -> None:
    reporting = repo.store.jobs.reporting(repo.clock() - repo.policy.reach) if pulled.runs else set()
    pulled.known_to_report = bool(reporting)
    for job in pulled.silent_jobs:
        if (job.run.workflow, job.name) in reporting:
            pulled.warn(
                f'Job "{job.name}" has no report, so it is a gap. Either it wrote none, or its artifact '
                'expired or was erased by "Re-run all jobs".',
                job.url,
            )
