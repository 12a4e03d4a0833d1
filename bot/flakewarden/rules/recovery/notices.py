"""What keeps a disabled test from recovering, which its owner should hear once."""

from datetime import datetime, timedelta
from itertools import groupby

from pyroaring import BitMap

from flakewarden.model.guards import is_caught
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.policy import Policy
from flakewarden.model.wording import span
from flakewarden.rules.flakes import BROKEN_AFTER, broken_jobs
from flakewarden.rules.recovery.record import TrackRecord

_BROKEN = "broken"  # the key of that notice
_MENDED_AFTER = 5  # passes in a row


class Notices:
    def __init__(self, record: TrackRecord, policy: Policy, now: datetime) -> None:
        self._record = record
        breakages = broken_jobs(record.history, record.counted & record.window, record.evidence)
        self._broken_in = next(filter(self._is_unlike_its_flakes, breakages), None)
        # By a key that the marker remembers.
        self.texts = self._unseen(policy, now) if self._broken_in is None else self._broken(self._broken_in)

    def told_already(self, *, as_of: datetime) -> tuple[str, ...]:
        """The marker's keys. Once it has passed again where it was broken, the next breakage is news."""
        record, timeline = self._record, self._record.timeline
        told = record.memory.notices
        jobs = record.counted if self._broken_in is None else timeline.in_lane(self._broken_in)
        worked_at = timeline.last_end(record.history.passed & jobs & timeline.trunk & record.evidence.settled)
        return tuple(key for key in told if key != _BROKEN) if worked_at > as_of else told

    def _broken(self, position: int) -> dict[str, str]:
        record, known = self._record, self._record.memory.known_flakes
        effect = "While it is disabled, that does not fail CI."
        if record.is_muted and known and is_caught(record.history.results[position], known.guard):
            effect = "Its guard does not forgive that, so it fails CI."
        results = f"its last {BROKEN_AFTER} trunk results in {record.timeline.jobs[position].name}"
        return {_BROKEN: f"It is now broken, not flaky: {results} are failures. {effect}"}

    def _is_unlike_its_flakes(self, last_failure: int) -> bool:
        """A very flaky test often fails a few times running, so a breakage must far outlast those."""
        history, timeline = self._record.history, self._record.timeline
        jobs = timeline.in_lane(last_failure) & timeline.trunk & self._record.window
        jobs &= BitMap(range(last_failure + 1))  # a job of an older commit may have passed since
        passes, failures = history.passed & jobs, history.never_passed & jobs
        if not passes:
            return True
        running = failures.range_cardinality(passes.max(), last_failure + 1)
        return running >= BROKEN_AFTER * _longest_flaky_row(failures, passes)

    def _unseen(self, policy: Policy, now: datetime) -> dict[str, str]:
        """Where it has been disabled for a whole window, and no job of that window has run it."""
        record, window = self._record, policy.disable.window
        memory, history, evidence = record.memory, record.history, record.evidence
        overdue = [platform for platform in memory.platforms if memory.since(platform) <= now - window]
        has_unread = evidence.unread_since or evidence.passed_over
        if not overdue or has_unread or not record.window.intersect(record.timeline.trunk):
            return {}
        if not history.reported.intersect(record.window):
            return {
                "gone": f"It seems to have left the suite: no report of the last {span(window)} holds it. "
                "If it was removed or renamed, close this issue."
            }
        ran = history.ran & record.window
        silent = (platform for platform in overdue if not ran.intersect(record.timeline.on([platform])))
        return {f"silent {platform}": self._silence(platform, window) for platform in silent}

    def _silence(self, platform: str, window: timedelta) -> str:
        place = "any platform" if platform == EVERYWHERE else platform
        cure = "Add a rerun-disabled job, or mute it."
        if self._record.is_muted:
            cure = "Check that its jobs still run it."
        return (
            f"Nothing runs it on {place}: it has no results there from the last {span(window)}, "
            f"so it cannot recover. {cure}"
        )


def _longest_flaky_row(failures: BitMap, passes: BitMap) -> int:
    """The most failures between two passes. A long row that many passes followed was a breakage."""
    jobs = failures | passes
    jobs.remove_range(0, passes.min())
    rows = [len(list(row)) for _, row in groupby(jobs, failures.__contains__)]  # passes first, by turns
    followed = zip(rows[1::2], rows[2::2], strict=False)
    return max(
        (failed for failed, passed in followed if failed < BROKEN_AFTER or passed < _MENDED_AFTER), default=0
    )
