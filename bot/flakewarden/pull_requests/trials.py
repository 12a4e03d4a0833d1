"""How the tests did that a pull request says it fixes, and which pull requests say so."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flakewarden.context import ConnectedRepo
from flakewarden.github.errors import GitHubError
from flakewarden.github.pulls import Listed, Pulls
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, Memory
from flakewarden.model.jobs import Job
from flakewarden.model.platforms import covers
from flakewarden.model.pull_requests import Excerpt
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.knowledge import IssueListing, Knowledge
from flakewarden.rules.repeats import tries_are_independent


@dataclass(frozen=True)
class Trial:
    """How a test that `Fixes #N` turned on did, in jobs on the platforms where it is disabled."""

    test: TestId
    issue: Issue
    passed: int  # jobs
    failed: int  # on any try, in any attempt
    passes: int  # tries, in the jobs that tell most
    telling_jobs: int
    fails_one_in: int
    tries_are_independent: bool  # else a job is one chance to fail, however many tries it makes


def pulls_with_fixes(repo: ConnectedRepo, issues: Sequence[Issue]) -> list[Listed]:
    """The open ones that close a test's open issue. The listing of issues tells whether there are any."""
    disabling = [issue for issue in issues if issue.is_open and issue.entries]
    numbers = {pull.number for issue in disabling for pull in issue.fixing_pulls if not pull.merged_at}
    if numbers and repo.policy.pull_requests.comment:
        with suppress(GitHubError):  # a pull request that fails is looked up again, and the error told
            newest = Pulls(repo.remote.api, repo.name).newest()
            return [listed for listed in newest if listed.pull.number in numbers]
    return []


def trial_of(listing: IssueListing, excerpts: Sequence[Excerpt], knowledge: Knowledge) -> Trial:
    (issue, entry), names, lane_of = listing, knowledge.names, knowledge.timeline.lane_of
    failed, passes = 0, dict[Job, int]()
    for excerpt in excerpts:
        if not covers(entry.platforms, lane_of(excerpt.job).platforms):
            continue
        if names.covered(issue, entry, names.as_reported(excerpt.failures, excerpt.job)):
            failed += 1
        elif count := _passes(listing, excerpt, knowledge):
            passes[excerpt.job] = count
    # Its rate is that of the jobs in which it flaked. Another may lack what made it flake.
    memory = issue.marker.memories.get(entry.test, Memory())
    flaked_in = {job.name for job in memory.flaked_in}
    alike = [count for job, count in passes.items() if lane_of(job).name in flaked_in]
    telling = alike or passes.values()
    histories = knowledge.evidence.histories
    history = History.of_all([histories[test] for test in names.covered(issue, entry, histories)])
    return Trial(
        entry.test,
        issue,
        passed=len(passes),
        failed=failed,
        passes=sum(telling),
        telling_jobs=len(telling),
        fails_one_in=memory.fails_one_in if alike else 0,
        tries_are_independent=tries_are_independent(memory, history, knowledge.timeline),
    )


def _passes(listing: IssueListing, excerpt: Excerpt, knowledge: Knowledge) -> int:
    """Of the least tried test that the listing covers."""
    job, names = excerpt.job, knowledge.names
    passed = {test.within(""): 1 for test in excerpt.passed or _passed_by_log(job, knowledge.evidence)}
    # A rerun-disabled job repeats a test by itself, which shows nothing of a flake that others cause.
    is_alone = knowledge.timeline.lane_of(job).rerun_disabled
    passed |= {test: 1 if is_alone else count for test, count in excerpt.repeats.items()}
    counts = names.as_reported(passed, job)
    return min((counts[test] for test in names.covered(*listing, counts)), default=0)


def _passed_by_log(job: Job, evidence: Evidence) -> Collection[TestId]:
    """A log seldom names a pass, but the evidence has those that it implies."""
    if job.has_report:
        return ()
    for position in evidence.timeline.on_commit(job.run.sha):
        known = evidence.timeline.jobs[position]
        if (known.run.id, known.attempt, known.name) == (job.run.id, job.attempt, job.name):
            return [test for test, history in evidence.histories.items() if position in history.passed]
    return ()
