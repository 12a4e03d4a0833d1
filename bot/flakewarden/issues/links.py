"""Where the dashboard shows a repository or a test. Issues keep these links, so the paths must last."""

from urllib.parse import urlencode

from flakewarden.model.identity import TestId


def repository_page(base: str, repository: str) -> str:
    return f"{base.rstrip('/')}/repos/{repository}"


def test_page(base: str, repository: str, test: TestId) -> str:
    return f"{repository_page(base, repository)}/test?{urlencode(test.as_fields(), errors='replace')}"
