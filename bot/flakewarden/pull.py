"""Reads finished attempts from GitHub Actions into the database."""

from collections.abc import Callable

from flakewarden.db.runs import Unread
from flakewarden.discover import discover
from flakewarden.github.errors import RateLimitedError
from flakewarden.read_run import OUTAGE_AFTER, Pulled, read_run
from flakewarden.triage.heads import heads
from flakewarden.workspace import Online

OnProgress = Callable[[int, int], None]

RESERVE = 100  # requests kept for the issues


def pull(space: Online, on_progress: OnProgress = lambda done, total: None) -> Pulled:
    """Read every finished attempt that is still unread, as far as the rate limit allows."""
    api, pulled = space.remote.api, Pulled()
    reserve = min(RESERVE, (api.remaining or 0) // 3)

    def may_go_on() -> bool:
        return api.remaining is None or api.remaining > reserve

    discover(space, may_go_on=may_go_on)
    unread, failures = to_read(space), 0
    for done, run in enumerate(unread):
        on_progress(done, len(unread))
        if not may_go_on():
            pulled.stopped = "GitHub's rate limit is nearly used up. The next sync resumes."
            break
        try:
            failures = 0 if read_run(space, run, pulled) else failures + 1
        except RateLimitedError as error:
            pulled.stopped = str(error)
            break
        if failures >= OUTAGE_AFTER:
            pulled.stopped = "GitHub keeps failing. The next sync resumes."
            break
    on_progress(len(unread), len(unread))
    pulled.unread = len(unread) - pulled.runs
    report_gaps(space, pulled)
    return pulled


def to_read(space: Online) -> list[Unread]:
    """Evidence first. A stranger's run is worth its requests only while a pull request waits for it."""
    runs, policy, now = space.store.runs, space.policy, space.clock()
    start = now - policy.reach
    trusted = sorted(runs.unread(start), key=lambda run: run.failing_since is not None)
    if not (policy.pull_requests.comment or policy.pull_requests.check):
        return trusted
    untrusted, synced_at = runs.unread_untrusted(start), space.store.repository().synced_at
    found = heads(runs.listed(start), policy.jobs) if untrusted else []
    wanted = {status.run.id for head in found if head.is_recent(synced_at, now) for status in head.runs}
    return trusted + [run for run in untrusted if run.status.run.id in wanted]


def report_gaps(space: Online, pulled: Pulled) -> None:
    reporting = space.store.jobs.reporting(space.clock() - space.policy.reach) if pulled.runs else set()
    pulled.known_to_report = bool(reporting)
    for job in pulled.silent_jobs:
        if (job.run.workflow, job.name) in reporting:
            pulled.warn(
                f'Job "{job.name}" has no report, so it is a gap. Either it wrote none, or its artifact '
                'expired or was erased by "Re-run all jobs".',
                job.url,
            )
