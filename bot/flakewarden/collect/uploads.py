"""What GitHub's runs tell of uploads, in whichever order the two come."""

from collections.abc import Iterable
from dataclasses import replace

from flakewarden.context import StoredRepo
from flakewarden.github import OVERLAP
from flakewarden.model.jobs import Origin, Run, Trigger


def proposal_of(repo: StoredRepo, sha: str) -> Run | None:
    """The first run to propose that commit, unless trunk has run it too."""
    # Runs are dated by GitHub's clock, and this machine's may be fast.
    now = min(repo.clock(), repo.store.repository().runs_listed_at or repo.clock())
    runs, policy = repo.store.runs.on_commit(sha, since=now - repo.policy.reach), repo.policy.jobs
    if any(run.origin(policy) is Origin.TRUNK for run in runs):
        return None
    return next((run for run in runs if run.is_proposal(policy) and run.branch), None)


def move_off_trunk(repo: StoredRepo, listed: Iterable[Run]) -> None:
    """The uploads that named no branch, if the runs just listed show their commits to be proposals."""
    proposed = {run.sha for run in listed if run.is_proposal(repo.policy.jobs)}
    for upload in repo.store.uploads.taken_for_trunk(proposed) if proposed else ():
        if proposal := proposal_of(repo, upload.sha):
            trigger = Trigger.PULL_REQUEST if proposal.trigger.is_pull_request else Trigger.PUSH
            repo.store.uploads.move(replace(upload, branch=proposal.branch, trigger=trigger))


def set_clocks_right(repo: StoredRepo) -> None:
    """Once GitHub has told the time. A pass that a fast clock dated would outrank the failures after it."""
    now = repo.clock()
    repo.store.uploads.set_back(after=now + OVERLAP, to=now)
