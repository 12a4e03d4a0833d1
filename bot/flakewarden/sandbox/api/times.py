"""Times and ranges of time in a query."""

from datetime import UTC, datetime, timedelta

from .fields import invalid

_SECOND = timedelta(seconds=1)
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def parse_time(name: str, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise invalid(name, "is not an ISO 8601 time") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_range(name: str, text: str) -> tuple[datetime, datetime]:
    """The first and last second of a range in GitHub's search syntax: `>=A`, `<B`, `A..B`, `A..*`, `A`."""

    def first(bound: str) -> datetime:
        return _EARLIEST if bound == "*" else parse_time(name, bound)

    def last(bound: str) -> datetime:
        if bound == "*":
            return _LATEST
        is_date = ":" not in bound
        return parse_time(name, bound) + (timedelta(days=1) - _SECOND if is_date else timedelta())

    if text.startswith(">="):
        return first(text[2:]), _LATEST
    if text.startswith("<="):
        return _EARLIEST, last(text[2:])
    if text.startswith(">"):
        return last(text[1:]) + _SECOND, _LATEST
    if text.startswith("<"):
        return _EARLIEST, first(text[1:]) - _SECOND
    start, _, end = text.partition("..")
    return first(start), last(end or start)
