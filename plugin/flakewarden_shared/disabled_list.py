"""The disabled list, as `flakewarden export` writes it."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from flakewarden_shared.fixes import Fixes
from flakewarden_shared.guard import Guard
from flakewarden_shared.sources import ListError, fetch

VERSION = 1
EVERY_PLATFORM = "*"

_CURE = "Use what `flakewarden export` writes in its default format"


class ListedTest(NamedTuple):
    suite: str
    name: str
    action: str  # "skip" or "mute"
    issue: int | None
    url: str
    guard: Guard | None = None
    scope: str = ""
    from_log: bool = False  # so its suite may have more or fewer leading folders than the test's
    fails_one_in: int = 0  # its rate when it was disabled, if that is known


class ListedJob(NamedTuple):
    name: str
    issue: int | None


class DisabledList(NamedTuple):
    repository: str
    entries: list[ListedTest]
    names_in: Mapping[int | None, Collection[str]] = {}  # by issue, on every platform
    disabled_jobs: Collection[ListedJob] = ()

    def fixed_by(self, fixes: Fixes) -> set[tuple[int | None, str]]:
        """The issue and name of each entry that a pull request turns on."""
        return {(issue, name) for issue, names in self.names_in.items() for name in fixes.among(issue, names)}


def read_list(source: str, platforms: Collection[str], environ: Mapping[str, str]) -> DisabledList:
    """`source` is a path or a URL."""
    return parse(fetch(source, environ), platforms)


def parse(content: bytes, platforms: Collection[str]) -> DisabledList:
    """The entries that apply on any of `platforms`. One bad entry spoils the whole list."""
    document = _decode(content)
    if not isinstance(document, dict) or not isinstance(document.get("tests"), list):
        raise ListError(f"it is not a disabled list. {_CURE}")
    if (version := document.get("version")) != VERSION:
        raise ListError(
            f"its version is {version!r}, and only {VERSION} is read here. Upgrade flakewarden or its plugin"
        )
    here = {EVERY_PLATFORM, *(platform.lower() for platform in platforms)}
    entries = []
    names_in: dict[int | None, set[str]] = {}
    for position, test in enumerate(document["tests"], start=1):
        if fault := _fault(test):
            raise ListError(f"entry {position} {fault}. {_CURE}")
        entry = _entry(test)
        names_in.setdefault(entry.issue, set()).add(entry.name)
        if any(platform.lower() in here for platform in test["platforms"]):
            entries.append(entry)
    return DisabledList(
        str(document.get("repository", "")), entries, names_in, _disabled_jobs(document.get("jobs"))
    )


def _disabled_jobs(jobs: object) -> list[ListedJob]:
    """One that cannot be read runs, and spoils no test's entry."""
    return [
        ListedJob(job["name"], job.get("issue"))
        for job in (jobs if isinstance(jobs, list) else ())
        if isinstance(job, dict) and job.get("state") == "disabled" and isinstance(job.get("name"), str)
        if isinstance(job.get("issue"), (int, type(None)))
    ]


def _entry(test: Mapping[str, Any]) -> ListedTest:
    return ListedTest(
        suite=test["suite"].strip(),
        name=test["name"].strip(),
        action=test["action"],
        issue=test.get("issue"),
        url=str(test.get("url") or ""),
        guard=_guard(test.get("guard")),
        scope=(test.get("scope") or "").strip(),
        from_log=test.get("from_log") is True,
        fails_one_in=test.get("fails_one_in") or 0,
    )


def _decode(content: bytes) -> object:
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise ListError(f"byte {error.start} is not valid {error.encoding}. Save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ListError(f"it is not JSON ({error}). {_CURE}") from None


def _fault(test: object) -> str | None:
    if not isinstance(test, dict) or not all(isinstance(test.get(key), str) for key in ("suite", "name")):
        return 'needs a "suite" and a "name"'
    platforms = test.get("platforms")
    if not isinstance(platforms, list) or not all(isinstance(platform, str) for platform in platforms):
        return 'needs a list of "platforms"'
    if test.get("action") not in ("skip", "mute"):
        return 'needs the "action" skip or mute'
    if not isinstance(test.get("issue", 0), int):
        return 'has an "issue" that is not a number'
    if not isinstance(test.get("scope"), (str, type(None))):
        return 'has a "scope" that is not text'
    if not isinstance(test.get("fails_one_in"), (int, type(None))):
        return 'has a "fails_one_in" that is not a whole number'
    if test.get("guard") is not None and not _is_guard(test["guard"]):
        return 'has a "guard" without a number of "retries", and lists of "shapes" and "uncured"'
    return None


def _is_guard(guard: object) -> bool:
    if not isinstance(guard, dict) or not isinstance(guard.get("retries"), int) or guard["retries"] < 0:
        return False
    lists = [guard.get("shapes", []), guard.get("uncured", [])]
    return all(
        isinstance(shapes, list) and all(isinstance(shape, str) for shape in shapes) for shapes in lists
    )


def _guard(fields: Mapping[str, Any] | None) -> Guard | None:
    if fields is None:
        return None
    uncured = frozenset(fields.get("uncured", []))
    return Guard(fields["retries"], shapes=uncured.union(fields.get("shapes", [])), uncured=uncured)
