"""Jobs that go on running while their reports never arrive. That is no sign that a test has left them."""

from collections.abc import Iterable

from pyroaring import BitMap

from flakewarden.model.issues import JobName
from flakewarden.rules.timeline import Timeline


def silent_jobs(timeline: Timeline, among: BitMap, ran: BitMap, flaked_in: Iterable[JobName]) -> BitMap:
    """Those of `among` that would be expected to run a test, and of which none has a whole report.

    A job is expected to if the test flaked in it, or if a report shows the test in any leg of its matrix.
    """
    unreported = among & timeline.unreported
    if not unreported:
        return unreported
    expected = {tuple(job) for job in flaked_in}
    reported = ran - timeline.unreported
    for legs in timeline.matrices.values():
        if any(timeline.named(*leg).intersect(reported) for leg in legs):
            expected |= legs
    runs = (timeline.named(*job) & among for job in expected)
    return BitMap.union(BitMap(), *(jobs for jobs in runs if jobs <= unreported))
