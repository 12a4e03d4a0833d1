"""Which issues the pull request under test says that it fixes."""

from __future__ import annotations

import json
import re
from pathlib import Path

_CLOSING = re.compile(
    r"""
    \b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)
    (?: (?P<named>[\w.-]+/[\w.-]+)?\#
      | GH-
      | https?://[^/\s]+/(?P<linked>[\w.-]+/[\w.-]+)/issues/
    )(?P<number>\d{1,10})\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def fixed_issues(event_file: Path, repository: str) -> set[int]:
    """Raises OSError or ValueError if the file is not a readable event of GitHub Actions."""
    event = json.loads(event_file.read_bytes())
    pull_request = event.get("pull_request") if isinstance(event, dict) else None
    if not isinstance(pull_request, dict):
        return set()
    return {
        int(reference["number"])
        for field in ("title", "body")
        for reference in _CLOSING.finditer(str(pull_request.get(field) or ""))
        if (reference["named"] or reference["linked"] or repository).lower() == repository.lower()
    }
