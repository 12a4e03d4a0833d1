"""Numbers and spans of time, as reasons say them."""

from datetime import timedelta


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"


def span(time: timedelta) -> str:
    seconds = max(time.total_seconds(), 0)
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return counted(seconds // size, unit)
    return counted(int(seconds), "second")
