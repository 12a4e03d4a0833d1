"""Which job wrote an artifact, and each file in it. GitHub's API does not say.

Nothing here depends on the policy, so what is stored holds under any later one.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from flakewarden.collect.copies import written_by_earlier_job
from flakewarden.model.jobs import Artifact, Conclusion, Job
from flakewarden.model.platforms import Platforms
from flakewarden.model.provenance import Provenance

# The artifact service and the job's clock are different machines.
_SKEW = timedelta(seconds=10)
_SYSTEMS = Platforms(())
_ID = re.compile(r"(?<!\d)(?<!\d\.)\d{1,19}(?!\.?\d)")
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)*")


def candidates(artifact: Artifact, jobs: Mapping[int, Job], platforms: Collection[str] = ()) -> list[Job]:
    """The jobs that may have uploaded `artifact`, whose reports name `platforms`."""
    if named := _with_id_in(artifact.name, jobs):
        return named
    running = _able_to_upload(artifact, jobs.values())
    running = [job for job in running if not _on_another_system(job, platforms)] or running
    return _best_named(artifact.name, running)


def attribute(artifact: Artifact, possible: list[Job]) -> Job | None:
    """The one job, or a stand-in for several."""
    if len(possible) <= 1:
        return next(iter(possible), None)
    return replace(
        min(possible, key=lambda job: (job.attempt, job.name)),
        key=f"artifact {artifact.id}",
        attributed=False,
        conclusion=Conclusion.NONE,
        stands_for=tuple(sorted({(job.name, *job.labels) for job in possible})),
    )


def by_writer(
    files: Sequence[Provenance], uploader: Job | None, jobs: Mapping[int, Job]
) -> dict[Job | None, list[Provenance]]:
    """An artifact may hold the reports of other jobs. Under None are those that nothing places."""
    grouped = defaultdict(list)
    named = [
        jobs[job_id] for job_id in {job_id for file in files for job_id in file.job_ids} if job_id in jobs
    ]
    if len(named) == 1 and not (
        uploader and uploader.attributed and named[0].ended_at <= uploader.started_at
    ):
        uploader = named[0]  # it was running too, and its report knows better than the artifact's name
    for file in files:
        grouped[_writer(file, uploader, jobs)].append(file)
    return grouped


def _writer(file: Provenance, uploader: Job | None, jobs: Mapping[int, Job]) -> Job | None:
    if named := [jobs[job_id] for job_id in file.job_ids if job_id in jobs]:
        return named[0] if len(named) == 1 else None
    if not uploader:
        return None
    # Merged artifacts lie in folders of their own names.
    path = file.name.partition("/")[2]
    earlier = [job for job in _with_id_in(path, jobs) if job.ended_at <= uploader.started_at]
    if not earlier:
        dated = written_by_earlier_job(file, uploader, jobs.values())
        earlier = _best_named(path, [job for job in dated if _words(job.name) & _words(path)])
    return earlier[0] if len(earlier) == 1 and earlier[0].name != uploader.name else uploader


def _with_id_in(name: str, jobs: Mapping[int, Job]) -> list[Job]:
    return [jobs[job_id] for job_id in sorted(set(map(int, _ID.findall(name)))) if job_id in jobs]


def _able_to_upload(artifact: Artifact, jobs: Collection[Job]) -> list[Job]:
    begun = [job for job in jobs if job.started_at <= artifact.created_at]
    if not artifact.digest and all(job.ended_at <= artifact.created_at + _SKEW for job in begun):
        # upload-artifact v3 gives no digest, and dates every artifact at the end of the attempt.
        last_runs = {(job.name, job.key): job for job in sorted(begun, key=lambda job: job.attempt)}
        return list(last_runs.values())
    return _running(artifact, jobs, timedelta(0)) or _running(artifact, jobs, _SKEW)


def _running(artifact: Artifact, jobs: Collection[Job], slack: timedelta) -> list[Job]:
    return [job for job in jobs if job.started_at - slack <= artifact.created_at <= job.ended_at + slack]


def _on_another_system(job: Job, platforms: Collection[str]) -> bool:
    said, own = set(_SYSTEMS.in_order(platforms)), _SYSTEMS.of_job(job.name, job.labels)
    return bool(said and own) and said.isdisjoint(own)


def _best_named(name: str, jobs: Sequence[Job]) -> list[Job]:
    """Those that share most words with `name`."""
    wanted = _words(name)
    words = {job: _words(job.name, joined_as_in=wanted) for job in jobs}
    most = max((len(wanted & own) for own in words.values()), default=0)
    best = [job for job in jobs if len(wanted & words[job]) == most]
    # `…-ci1` shares as much with `… not ci1`, but that job's artifact would have said so.
    spelt_out = [words[job] for job in best if _values(job.name, wanted) <= wanted]
    return [job for job in best if not any(fewer < words[job] for fewer in spelt_out)]


def _values(job_name: str, wanted: set[str]) -> set[str]:
    """The words of its matrix values, or of its whole name if they are not in brackets."""
    return _words(job_name.partition(" (")[2] or job_name, joined_as_in=wanted)


def _words(name: str, joined_as_in: Collection[str] = ()) -> set[str]:
    words = _WORD.findall(name.lower())
    # Workflows often take the spaces out of a value, so that `not ci1` becomes `notci1`.
    joined = [(first, second) for first, second in pairwise(words) if first + second in joined_as_in]
    apart = set(words).difference(*joined) | (set(words) & set(joined_as_in))
    # With its platforms, `junit-linux` shares a word with `test (ubuntu-latest)`.
    return {*apart, *map("".join, joined), *_SYSTEMS.of_job(name)}
