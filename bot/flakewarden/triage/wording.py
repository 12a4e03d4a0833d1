"""Numbers, spans of time and platforms, as reasons say them."""

from collections.abc import Sequence
from datetime import timedelta

from flakewarden.triage.platforms import EVERYWHERE


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"


def span(time: timedelta) -> str:
    seconds = max(time.total_seconds(), 0)
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return counted(seconds // size, unit)
    return counted(int(seconds), "second")


def where(platforms: Sequence[str]) -> str:
    return "every platform" if EVERYWHERE in platforms else ", ".join(platforms) or "no platform"


def platform_name(platform: str) -> str:
    """For jobs sorted by their first platform, where `EVERYWHERE` holds those that have none."""
    return "jobs with no platform" if platform == EVERYWHERE else platform
