"""The disabled list, as `flakewarden export` writes it."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

VERSION = 1
EVERY_PLATFORM = "*"

_CURE = "Use what `flakewarden export` writes in its default format"


class ListError(Exception):
    """The list cannot be had, or cannot be trusted."""


class Entry(NamedTuple):
    suite: str
    name: str
    action: str  # "skip" or "mute"
    issue: int | None
    url: str


class DisabledList(NamedTuple):
    repository: str
    entries: list[Entry]


def parse(content: bytes, platforms: Collection[str]) -> DisabledList:
    """The entries that apply on any of `platforms`. One bad entry spoils the whole list."""
    document = _decode(content)
    if not isinstance(document, dict) or not isinstance(document.get("tests"), list):
        raise ListError(f"it is not a disabled list. {_CURE}")
    if (version := document.get("version")) != VERSION:
        raise ListError(f"its version is {version!r}, and this plugin reads {VERSION}. Upgrade the plugin")
    here = {EVERY_PLATFORM, *platforms}
    entries = []
    for position, test in enumerate(document["tests"], start=1):
        if fault := _fault(test):
            raise ListError(f"entry {position} {fault}. {_CURE}")
        if any(platform.lower() in here for platform in test["platforms"]):
            url = str(test.get("url") or "")
            entries.append(Entry(test["suite"], test["name"], test["action"], test.get("issue"), url))
    return DisabledList(str(document.get("repository", "")), entries)


def _decode(content: bytes) -> object:
    try:
        try:
            return json.loads(content)  # knows UTF-8, UTF-16 and their byte order marks
        except UnicodeDecodeError:
            return json.loads(content.decode("cp1252"))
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
    return None
