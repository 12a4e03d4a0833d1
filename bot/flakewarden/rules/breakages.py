"""Where a test fails and has not passed since, for people to read."""

from dataclasses import dataclass
from itertools import takewhile

from pyroaring import BitMap

from flakewarden.model.jobs import Job
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.flakes import broken_jobs
from flakewarden.rules.timeline import Timeline

_MOST_LOOKED_AT = 50


@dataclass(frozen=True)
class Breakage:
    """The row of failures that ends a test's results in one trunk job."""

    platform: str
    first: Job
    last: Job
    failures: int
    last_pass: Job | None

    @property
    def extent(self) -> str:
        if not self.last_pass:
            return f"It has failed there since {self.first.run.sha[:7]} at least: no earlier pass is known."
        began, passed = self.first.run.sha[:7], self.last_pass.run.sha[:7]
        return f"It has failed there since {began}, and last passed on {passed}."

    @property
    def notice(self) -> str:
        place = f"in {self.last.name}" if self.platform == EVERYWHERE else f"on {self.platform}"
        results = f"its last {self.failures} trunk results in {self.last.name} failed"
        return f"It is broken {place}: {results}. {self.extent}"


def find_breakages(history: History, jobs: BitMap, evidence: Evidence) -> tuple[Breakage, ...]:
    """The latest on each platform."""
    timeline, found = evidence.timeline, dict[str, Breakage]()
    for last in broken_jobs(history, jobs, evidence):
        platform = timeline.lanes[last].platform
        if platform in found:
            continue
        results = list(timeline.trunk_order.results(last, history.ran & timeline.usable))
        failed = [timeline.jobs[job] for job in takewhile(history.never_passed.__contains__, results)]
        if failed:
            last_pass = timeline.jobs[results[len(failed)]] if len(results) > len(failed) else None
            found[platform] = Breakage(platform, failed[-1], failed[0], len(failed), last_pass)
    return tuple(found.values())


def unmended_failure(history: History, jobs: BitMap, timeline: Timeline) -> Job | None:
    """The latest failure among `jobs` after which that job has not passed it on that branch."""
    for position in reversed(list((history.never_passed & jobs)[-_MOST_LOOKED_AT:])):
        job = timeline.jobs[position]
        passes = history.passed if job.has_report else history.passed | timeline.unreported_green
        passes = passes & timeline.named(job.run.workflow, job.name) & timeline.on_branch(job.run.base)
        if not passes or passes.max() < position:
            return job
    return None
