"""`Fixes #12`, in any of GitHub's closing words."""

import re

_FIX = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)"
    r"(?:GH-|(?:https?://[^/\s]+/)?(?P<repository>[\w.-]+/[\w.-]+)?(?:#|/issues/))(?P<issue>[0-9]{1,10})\b",
    re.IGNORECASE,
)


def fixed_issues(text: str, repository: str) -> frozenset[int]:
    """Those that a pull request's title or body says that it closes."""
    return frozenset(
        int(fix["issue"])
        for fix in _FIX.finditer(text)
        if (fix["repository"] or repository).lower() == repository.lower()
    )
