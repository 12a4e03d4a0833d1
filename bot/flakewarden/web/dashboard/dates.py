"""The dates that a reader has asked for."""

from datetime import date
from typing import NamedTuple

from fastapi import Request

from flakewarden.insights.period import LONGEST


class Dates(NamedTuple):
    first: date
    last: date
    problem: str = ""


def dates_of(request: Request, usual: date, today: date) -> Dates:
    """Both ends count. They may come in either order, and end today at the latest."""
    ends = []
    for name, default in (("from", usual), ("to", today)):
        text = request.query_params.get(name, "").strip()
        try:
            ends.append(date.fromisoformat(text) if text else default)
        except ValueError:
            return Dates(usual, today, f'"{text[:40]}" is not a date. Write one as {today}.')
    first, last = sorted(min(max(end, date(2000, 1, 1)), today) for end in ends)
    if last - first > LONGEST:
        return Dates(last - LONGEST, last, f"At most {LONGEST.days:,} days are shown at once.")
    return Dates(first, last)
