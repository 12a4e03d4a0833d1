"""How the tests did that a pull request says it fixes, and which pull requests say so."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flakewarden.context import ConnectedRepo
from flakewarden.github.errors import GitHubError
from flakewarden.github.pulls import Listed, Pulls
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, Memory
from flakewarden.model.jobs import Job
from flakewarden.model.platforms import covers
from flakewarden.model.pull_requests import Excerpt
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.report_names import ReportNames


@dataclass(frozen=True)
class Trial:
    """How a test that `Fixes #N` turned on did, in jobs on the platforms where it is disabled."""

    test: TestId
    issue: Issue
    passed: int  # jobs
    failed: int  # on any try, in any attempt
    passes: int  # tries, in the jobs that tell most
    fails_one_in: int


def pulls_with_fixes(repo: ConnectedRepo, issues: Sequence[Issue]) -> list[Listed]:
    """The open ones that close a test's open issue. The listing of issues tells whether there are any."""
    disabling = [issue for issue in issues if issue.is_open and issue.entries]
    numbers = {pull.number for issue in disabling for pull in issue.fixing_pulls if not pull.merged_at}
    if numbers and repo.policy.pull_requests.comment:
        with suppress(GitHubError):  # a pull request that fails is looked up again, and the error told
            newest = Pulls(repo.remote.api, repo.name).newest()
            return [listed for listed in newest if listed.pull.number in numbers]
    return []


class Trials:
    def __init__(self, evidence: Evidence, names: ReportNames) -> None:
        self._evidence, self._names, self._lane_of = evidence, names, evidence.timeline.lane_of

    def of(self, issue: Issue, entry: Entry, excerpts: Sequence[Excerpt]) -> Trial:
        memory = issue.marker.memories.get(entry.test, Memory())
        failed, passes = 0, dict[Job, int]()
        for excerpt in excerpts:
            if not covers(entry.platforms, self._lane_of(excerpt.job).platforms):
                continue
            if self._names.covered(issue, entry, self._names.as_reported(excerpt.failures, excerpt.job)):
                failed += 1
            elif count := self._passes(issue, entry, excerpt):
                passes[excerpt.job] = count
        # Its rate is that of the jobs in which it flaked. Another may lack what made it flake.
        flaked_in = {job.name for job in memory.flaked_in}
        alike = [count for job, count in passes.items() if self._lane_of(job).name in flaked_in]
        rate = memory.fails_one_in if alike else 0
        return Trial(entry.test, issue, len(passes), failed, sum(alike or passes.values()), rate)

    def _passes(self, issue: Issue, entry: Entry, excerpt: Excerpt) -> int:
        """Of the least tried test that the entry covers."""
        job = excerpt.job
        passed = {test.within(""): 1 for test in excerpt.passed or self._passed_by_log(job)}
        # A rerun-disabled job repeats a test by itself, which shows nothing of a flake that others cause.
        is_alone = self._lane_of(job).rerun_disabled
        passed |= {test: 1 if is_alone else count for test, count in excerpt.repeats.items()}
        passed = dict(self._names.as_reported(passed, job))
        return min((passed[test] for test in self._names.covered(issue, entry, passed)), default=0)

    def _passed_by_log(self, job: Job) -> Collection[TestId]:
        """A log seldom names a pass, but the evidence has those that it implies."""
        timeline = self._evidence.timeline
        for position in () if job.has_report else timeline.on_commit(job.run.sha):
            known = timeline.jobs[position]
            if (known.run.id, known.attempt, known.name) == (job.run.id, job.attempt, job.name):
                return [
                    test for test, history in self._evidence.histories.items() if position in history.passed
                ]
        return ()
