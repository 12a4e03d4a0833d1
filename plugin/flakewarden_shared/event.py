"""What the pull request of the running job says that it fixes."""

from __future__ import annotations

import json
from pathlib import Path

from flakewarden_shared.fixes import NO_FIXES, Fixes, read_fixes


class EventError(Exception):
    """It is not known what the pull request closes."""


def fixed_in_event(event_file: Path, repository: str) -> Fixes:
    """`event_file` is the one that GitHub Actions names in GITHUB_EVENT_PATH."""
    try:
        event = json.loads(event_file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise EventError(error) from None
    if not isinstance(event, dict):
        raise EventError("it is not a JSON object")
    pull_request = event.get("pull_request")
    if not isinstance(pull_request, dict):
        return NO_FIXES
    return read_fixes(str(pull_request.get("title") or ""), str(pull_request.get("body") or ""), repository)
