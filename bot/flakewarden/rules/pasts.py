"""What the issues remember of tests that were once disabled."""

from collections.abc import Sequence
from dataclasses import dataclass

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Memory, State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.review import Review
from flakewarden_shared.matching import covers_scope


@dataclass(frozen=True)
class Past:
    """The issue that last disabled a test."""

    edit: IssueEdit
    listed: TestId
    memory: Memory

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
    pasts.sort(key=lambda past: (past.memory.since(EVERYWHERE), -past.edit.issue.number))
    return {test: past for past in pasts for test in review.covered_by(past.listed)}
