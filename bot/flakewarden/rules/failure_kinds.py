"""The ways in which a test has failed, give or take numbers and paths."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from pyroaring import BitMap

from flakewarden.model.jobs import Job
from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline
from flakewarden_shared.failures import headline, shape_id


@dataclass(frozen=True)
class FailureKind:
    text: str  # of the latest
    job: Job
    regular: int  # jobs, counted as a rate counts them
    repeating: int  # rerun-disabled jobs

    @property
    def headline(self) -> str:
        return headline(self.text) or self.text.partition("\n")[0]


def failure_kinds(history: History, jobs: BitMap, timeline: Timeline) -> list[FailureKind]:
    """The commonest first. Only the latest texts are loaded, so a kind that has long ceased is left out."""
    alike: defaultdict[str, BitMap] = defaultdict(BitMap)
    examples, shape_of = {}, cache(shape_id)
    for position in history.failed & jobs:
        result = history.results[position]
        text = result.message.strip()
        shape = result.shape or shape_of(text)
        alike[shape].add(position)
        if text:
            examples[shape] = text, timeline.jobs[position]
    kinds = [
        FailureKind(text, job, len(alike[shape] & timeline.regular), len(alike[shape] - timeline.regular))
        for shape, (text, job) in examples.items()
    ]
    return sorted(kinds, key=lambda kind: (kind.regular, kind.repeating, kind.job.ended_at), reverse=True)
