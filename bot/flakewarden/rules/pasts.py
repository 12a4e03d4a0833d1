"""What the issues remember of tests that were once disabled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Memory, State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.pull_requests import FixingPull
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.review import Review
from flakewarden_shared.matching import covers_scope


@dataclass(frozen=True)
class Past:
    """The issue that last disabled a test."""

    edit: IssueEdit
    listed: TestId
    memory: Memory

    @property
    def closed_at(self) -> datetime:
        return self.memory.since(EVERYWHERE)

    @property
    def fix(self) -> FixingPull | None:
        """The pull request whose merge closed it."""
        return self.edit.issue.merged_fix(self.closed_at)

    def is_for(self, test: TestId) -> bool:
        """Not if it named all of a test's parameters or namesakes, or a person has given it to another."""
        issue = self.edit.issue
        scope = issue.target(self.listed).scope
        if test.scope and not (scope and covers_scope(scope, test.scope)):
            return False
        return self.listed.name == test.name and (issue.group or bool(issue.entry(self.listed)))


def find_pasts(edits: Sequence[IssueEdit], review: Review) -> dict[TestId, Past]:
    pasts = [
        Past(edit, listed, memory)
        for edit in edits
        for listed, memory in edit.issue.marker.memories.items()
        if memory.state is State.CLOSED
    ]
    pasts.sort(key=lambda past: (past.closed_at, -past.edit.issue.number))
    return {test: past for past in pasts for test in review.covered_by(past.listed)}
