"""A real trunk's history, read from a file. docs/benchmarks.md describes the format."""

import lzma
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from benchmarks.decisions.muting import PASS, SKIP
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Run, Trigger
from flakewarden.model.results import Doubt, Result
from flakewarden.runners.text import failure

_NO_TEST = ("collection failure", "internal error")  # pytest's words


class HistoryError(Exception):
    pass


class _Line(BaseModel):
    run: int
    time: AwareDatetime
    sha: str
    event: str
    job: str
    failed: dict[str, str]
    persistent: list[str]
    passed: list[str]
    skipped: list[str]


@dataclass(frozen=True, eq=False)
class PastJob:
    run: Run
    name: str
    results: dict[TestId, Result]
    persistent: frozenset[TestId]  # labels, for the score alone

    @property
    def failed(self) -> list[TestId]:
        return [test for test, result in self.results.items() if result.failures]


class PastRuns:
    def __init__(self, jobs: Sequence[PastJob]) -> None:
        self.jobs = sorted(jobs, key=lambda job: (job.run.created_at, job.run.id, job.name))
        self.by_run: defaultdict[Run, list[PastJob]] = defaultdict(list)
        self._by_name: defaultdict[str, list[PastJob]] = defaultdict(list)
        for job in self.jobs:
            self.by_run[job.run].append(job)
            self._by_name[job.name].append(job)

    def stand_ins(self, job: PastJob) -> list[PastJob]:
        """What stands for further tries: the job's later runs on its commit, then those on the next one."""
        namesakes = self._by_name[job.name]
        later = namesakes[namesakes.index(job) + 1 :]
        next_commit = next((other.run.sha for other in later if other.run.sha != job.run.sha), None)
        return [other for sha in (job.run.sha, next_commit) for other in later if other.run.sha == sha]


def read_history(path: Path) -> PastRuns:
    try:
        jobs = list(_jobs(path))
    except (OSError, EOFError, UnicodeError, lzma.LZMAError) as error:
        raise HistoryError(f"{path} cannot be read: {error}") from error
    if not jobs:
        raise HistoryError(f"{path} holds no job.")
    return PastRuns(jobs)


def _jobs(path: Path) -> Iterator[PastJob]:
    runs: dict[int, Run] = {}
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig") as file:
        for number, text in enumerate(file, 1):
            if not text.strip():
                continue
            try:
                line = _Line.model_validate_json(text)
            except ValidationError as error:
                first = error.errors()[0]
                place = ", ".join([f"{path}, line {number}", *map(str, first["loc"])])
                raise HistoryError(f"{place}: {first['msg']}") from error
            trigger = Trigger.SCHEDULE if line.event == "schedule" else Trigger.PUSH
            run = runs.setdefault(line.run, Run(line.run, "tests.yml", trigger, "main", line.sha, line.time))
            yield PastJob(run, line.job, _results(line), frozenset(map(_test, line.persistent)))


def _results(line: _Line) -> dict[TestId, Result]:
    results = dict.fromkeys(map(_test, line.skipped), SKIP) | dict.fromkeys(map(_test, line.passed), PASS)
    for name, message in line.failed.items():
        is_no_test = message in _NO_TEST
        results[_test(name)] = (
            Result(failures=1, doubt=Doubt.PSEUDO_TEST) if is_no_test else failure(message, "")
        )
    return results


@cache
def _test(dotted: str) -> TestId:
    path, bracket, parameters = dotted.partition("[")
    suite, _, name = path.rpartition(".")
    return TestId(suite, name + bracket + parameters)
