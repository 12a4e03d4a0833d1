"""Times and ranges of time in a query."""

from datetime import UTC, datetime

from .fields import invalid


def parse_time(name: str, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise invalid(name, "is not an ISO 8601 time") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_range(name: str, text: str) -> tuple[datetime, datetime]:
    """The first and last second of `>=A` or `A..B`."""
    if text.startswith(">="):
        return parse_time(name, text[2:]), datetime.max.replace(tzinfo=UTC)
    first, _, last = text.partition("..")
    return parse_time(name, first), parse_time(name, last)
