"""The part of a dialect that is asked last, once all of a job's reports are joined."""

from collections.abc import Collection

from flakewarden.model.identity import Key, TestId


class Doubts:
    """Which of a runner's failures say nothing of the test that bears their name."""

    may_fail_on_flakes = False  # it has a setting that fails the run for a test that passed on a retry

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        """Whether this failure is of a hook, a file or a build, and so may never be forgiven."""
        return False

    def parents_of(self, test: TestId) -> list[TestId]:
        """The tests that fail whenever this subtest does."""
        return []

    def shows_own_failure(self, message: str) -> bool:
        """Whether a parent's failure text may tell of more than a failed subtest."""
        return False

    def groups_in(self, tests: Collection[Key], suites: Collection[str]) -> list[TestId]:
        """The names under which a failed hook in one of these suites would be reported."""
        return []
