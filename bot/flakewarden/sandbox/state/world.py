"""The clock, the ids and the lock that all records of one sandbox share."""

import hashlib
import itertools
import threading
from datetime import UTC, datetime, timedelta


class World:
    def __init__(self) -> None:
        self.url = ""
        """Where the API is, once the sandbox has started."""
        self.web_url = ""
        """Where the pages for people are."""
        self.lock = threading.RLock()
        """Held by each request and each change. Hold it to make several changes appear at once."""
        self._offset = timedelta()
        # GitHub's ids have outgrown 32 bits, and a column that is too narrow should show.
        self._ids = itertools.count(30_000_000_001)

    def now(self) -> datetime:
        """The real time, plus all that `advance` has added."""
        return datetime.now(UTC) + self._offset

    def advance(self, by: timedelta) -> None:
        with self.lock:
            self._offset += by

    def next_id(self) -> int:
        """An id that no record has or will be given."""
        with self.lock:
            return next(self._ids)

    def next_sha(self) -> str:
        return hashlib.sha1(str(self.next_id()).encode()).hexdigest()


def whole_seconds(moment: datetime) -> datetime:
    """A time as the API knows it. Filters and orders must agree with what replies show."""
    return moment.replace(microsecond=0)


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
