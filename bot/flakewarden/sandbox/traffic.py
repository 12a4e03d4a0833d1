"""The log of requests, and the plan of which ones are to fail."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .faults import Fault
from .messages import Request


@dataclass
class LoggedRequest:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    status: int | None = None
    """None while it has had no answer, which may be for good."""


@dataclass(kw_only=True)
class PlannedFault:
    fault: Fault
    method: str | None
    path: str
    skip: int
    times: int | None
    hits: int = 0
    """How often it has struck. Assert on it, or a mistyped path makes a test of nothing."""

    def is_due(self, request: Request) -> bool:
        """Count the request if it matches, and say whether its turn to fail has come."""
        if self.method not in (None, request.method) or not re.search(self.path, request.path):
            return False
        self.skip -= 1
        return self.skip < 0 and self.hits != self.times
