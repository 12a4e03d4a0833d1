"""The disabled list, in our format and in PyTorch's two."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from flakewarden.issues.list_format import Format
from flakewarden.model.issues import Issue, Memory, State
from flakewarden.model.platforms import Platforms
from flakewarden_shared.guard import Guard


def disabled_list(
    repository: str,
    issues: Iterable[Issue],
    platforms: Platforms,
    at: datetime,
    form: Format = Format.FLAKEWARDEN,
) -> dict[str, Any]:
    open_issues = sorted((issue for issue in issues if issue.is_open), key=lambda issue: issue.number)
    if form is not Format.FLAKEWARDEN:
        return _pytorch(open_issues, platforms, condensed=form is Format.PYTORCH_CONDENSED)
    return {
        "version": 1,
        "repository": repository,
        "generated_at": f"{at:%Y-%m-%dT%H:%M:%SZ}",
        "tests": [
            {
                **issue.target(entry.test).as_fields(),
                "platforms": list(entry.platforms),
                "action": "mute" if issue.state is State.MUTED else "skip",
                "issue": issue.number,
                "url": issue.url,
                **({"from_log": True} if issue.is_from_log(entry.test) else {}),
                **_rate_field(issue.marker.memories.get(entry.test)),
                **_guard_field(issue.guard(entry.test)),
            }
            for issue in open_issues
            for entry in issue.entries
            if entry.platforms
        ],
        "jobs": [
            {"name": issue.job.name, "state": issue.job.state, "issue": issue.number, "url": issue.url}
            for issue in open_issues
            if issue.job
        ],
    }


def guard_json(guard: Guard) -> dict[str, Any]:
    return {"retries": guard.retries, "shapes": sorted(guard.shapes), "uncured": sorted(guard.uncured)}


def _rate_field(memory: Memory | None) -> dict[str, int]:
    return {"fails_one_in": memory.fails_one_in} if memory and memory.fails_one_in else {}


def _guard_field(guard: Guard | None) -> dict[str, Any]:
    return {"guard": guard_json(guard)} if guard else {}


def _pytorch(issues: list[Issue], platforms: Platforms, *, condensed: bool) -> dict[str, Any]:
    """That harness can only skip, holds one entry for a test, and reads no platforms as all."""
    found: dict[str, tuple[Issue, list[str]]] = {}
    for issue in (issue for issue in issues if issue.state is State.SKIPPED):
        for entry in (entry for entry in issue.entries if entry.platforms):
            words = [word for word in entry.spelling if platforms.named(word) in entry.platforms]
            name = str(entry.test.within(""))
            first, earlier = found.setdefault(name, (issue, words))
            found[name] = first, list(dict.fromkeys(earlier + words)) if earlier and words else []
    return {
        test: [str(issue.number), issue.url, words] if condensed else [issue.url, words]
        for test, (issue, words) in sorted(found.items())
    }
