"""Which passes of an untrusted run are kept by name, since its tests get no numbers."""

from flakewarden.context import StoredRepo
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Run
from flakewarden.model.results import Report
from flakewarden.quarantine import issue_cache


def disabled_passes(repo: StoredRepo, run: Run, report: Report) -> list[TestId]:
    """Those of disabled tests, which its pull request may fix. Trunk's runs may not have named them yet."""
    if run.trusted:
        return []
    issues = issue_cache.cached_issues(repo).issues
    listed = (entry.test for issue in issues if issue.is_open for entry in issue.entries)
    covered = repo.policy.tests.matching.covered(listed, report.passed)
    return [TestId(*test) for tests in covered.values() for test in tests]
