"""When a report file was written, and so whether it can be of the job that brought it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

_CLOCK_SKEW = timedelta(minutes=15)
_ANY_ZONE = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class ReportDate:
    at: datetime  # read as UTC if it has no zone, which is right on GitHub's runners
    has_zone: bool = True

    def is_well_before(self, moment: datetime) -> bool:
        return self.at < moment - (_CLOCK_SKEW if self.has_zone else _ANY_ZONE)


@dataclass(frozen=True)
class Provenance:
    """What one report file says of where it came from."""

    digest: bytes
    name: str  # with the folders and archives that hold it
    dates: tuple[ReportDate, ...] = ()  # of its suites, earliest first
    job_ids: frozenset[int] = frozenset()
    has_cached_suites: bool = False  # by the runner's own word
    is_finely_timed: bool = False  # it times its tests to the microsecond

    @property
    def is_unique(self) -> bool:
        """Whether no other run could have written the same bytes, so that any twin of it is a copy."""
        return bool(self.dates) or self.is_finely_timed

    def is_well_before(self, moment: datetime) -> bool:
        return bool(self.dates) and self.dates[-1].is_well_before(moment)


@dataclass(frozen=True)
class FileSelection:
    """Which of some report files are one job's, and which of those it did not run itself."""

    files: frozenset[bytes]
    replayed: frozenset[bytes]
    began: datetime  # a suite that is dated well before this is replayed too
