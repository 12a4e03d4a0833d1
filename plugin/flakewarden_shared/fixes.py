"""Which issues a pull request closes: `Fixes #12`, in any of GitHub's closing words."""

from __future__ import annotations

import json
import re
from pathlib import Path

from flakewarden_shared.markdown import prose

_CLOSING = re.compile(
    r"""
    \b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)
    (?: (?P<named>[\w.-]+/[\w.-]+)?\#
      | GH-
      | https?://[^/\s]+/(?P<linked>[\w.-]+/[\w.-]+)/issues/
    )(?P<number>[0-9]{1,10})\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


class EventError(Exception):
    """It is not known what the pull request closes."""


def fixed_issues(title: str, body: str, repository: str) -> frozenset[int]:
    return frozenset(
        int(reference["number"])
        for paragraph in (*prose(title), *prose(body))
        for reference in _CLOSING.finditer(paragraph)
        if (reference["named"] or reference["linked"] or repository).lower() == repository.lower()
    )


def fixed_in_event(event_file: Path, repository: str) -> frozenset[int]:
    """`event_file` is the one that GitHub Actions names in GITHUB_EVENT_PATH."""
    try:
        event = json.loads(event_file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise EventError(error) from None
    if not isinstance(event, dict):
        raise EventError("it is not a JSON object")
    pull_request = event.get("pull_request")
    if not isinstance(pull_request, dict):
        return frozenset()
    return fixed_issues(str(pull_request.get("title") or ""), str(pull_request.get("body") or ""), repository)
