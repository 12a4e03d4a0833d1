"""A real history, replayed: Dune's CI, from the data of jacksonpradolima/coleman4hcs (MIT).

The file is a gzipped CSV with the columns variant, build, started, test and failed. It names no commits, so
each build stands for one trunk commit. Nothing says which of its tests are really flaky.
"""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.decisions.product import Repository
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job, Reading, Run, Trigger
from flakewarden.model.platforms import PlatformRule
from flakewarden.model.policy import Policy
from flakewarden.model.results import Result
from flakewarden.rules.verdicts import Kind, Status

_POLICY = Policy(platforms=(PlatformRule(name="debian"), PlatformRule(name="ubuntu")))
_PASS, _FAIL = Result(passes=1), Result(failures=1)


def replay(path: Path) -> Iterator[str]:
    """Decide after each build. With no rerun-disabled job a disabled test is muted, so its results go on."""
    builds = _builds(path)
    tests = {test for results in builds.values() for test in results}
    repository = Repository(_POLICY, tests, len(tests))
    platforms: defaultdict[TestId, set[str]] = defaultdict(set)
    broken, muted = set[TestId](), set[tuple[TestId, str]]()
    openings = red = still_red = 0
    for number, ((time, variant, _), results) in enumerate(sorted(builds.items())):
        failed = [test for test, result in results.items() if result.failures]
        platform = _POLICY.platforms.of_job(variant)[0]
        unmuted = sum((test, platform) not in muted for test in failed)
        red, still_red = red + bool(failed), still_red + bool(unmuted)
        run = Run(number, "CI", Trigger.PUSH, "main", str(number), time)
        job = Job(run, 1, variant, time, time, reading=Reading(len(results), unmuted))
        position = repository.timeline.add(job)
        for test, result in results.items():
            repository.histories[test].record(position, result)

        decision = repository.sync(time)
        broken |= {verdict.test for verdict in decision.verdicts if verdict.status is Status.BROKEN}
        changes = [change for action in decision.actions for change in action.changes]
        openings += sum(change.kind in (Kind.OPEN, Kind.REOPEN) for change in changes)
        muted = {(entry.test, name) for _, entry in repository.disabled() for name in entry.platforms}
        for test, name in muted:
            platforms[test].add(name)

    yield f"{len(builds)} builds of {len(tests)} tests: {red} were red, and {still_red} still would be."
    yield f"{len(platforms)} tests were muted, with {openings} openings:"
    yield (
        "; ".join(f"{test} on {', '.join(sorted(names))}" for test, names in sorted(platforms.items())) + "."
    )
    yield f"Called broken and never muted: {', '.join(map(str, sorted(broken - platforms.keys())))}."


def _builds(path: Path) -> dict[tuple[datetime, str, str], dict[TestId, Result]]:
    builds: defaultdict[tuple[datetime, str, str], dict[TestId, Result]] = defaultdict(dict)
    with gzip.open(path, "rt", newline="") as file:
        for row in csv.DictReader(file):
            started = datetime.fromisoformat(row["started"]).replace(tzinfo=UTC)
            result = _FAIL if row["failed"] == "1" else _PASS
            builds[started, row["variant"], row["build"]][TestId("", row["test"])] = result
    return builds
