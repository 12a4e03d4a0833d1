"""Which jobs a name in a `DISABLED workflow / job` or `UNSTABLE workflow / job` issue covers."""

import re
from collections.abc import Iterable

from flakewarden.model.jobs import Job
from flakewarden.model.policy import JobsPolicy

# A pull request's list of checks shows the event after the name, and people copy it from there.
_EVENT = re.compile(r" \((?:push|pull_request|pull_request_target|merge_group|schedule|workflow_dispatch)\)$")
_LEVEL = re.compile(r" / (?![^()]*\))")
_VALUE = re.compile(r"[(),]")


def covers_job(listed: str, job: Job, policy: JobsPolicy) -> bool:
    return covers_name(listed, workflow_spellings(job.run.workflow_name, job.run.workflow), job.name, policy)


def covers_name(listed: str, workflows: Iterable[str], job: str, policy: JobsPolicy) -> bool:
    """What a name leaves out may be anything: matrix values, a shard, the jobs of a called workflow."""
    listed, levels = _EVENT.sub("", _plain(listed)), _LEVEL.split(_plain(job))
    for workflow in workflows:
        if listed.startswith(f"{workflow} / "):
            named = _LEVEL.split(listed.removeprefix(f"{workflow} / "))
            pairs = zip(named, levels, strict=False)
            if len(named) <= len(levels) and all(_covers_level(*pair, policy) for pair in pairs):
                return True
    return False


def _covers_level(listed: str, level: str, policy: JobsPolicy) -> bool:
    (name, *values), (own_name, *own_values) = _parts(listed), _parts(level)
    rest = iter(own_values)  # in order, since `3, 3` is not shard 2 of 3
    return name in (own_name, _unsharded(own_name, policy)) and all(
        any(value in (own, _unsharded(own, policy)) for own in rest) for value in values if value
    )


def _parts(level: str) -> list[str]:
    return [part.strip() for part in _VALUE.split(level)]


def _unsharded(text: str, policy: JobsPolicy) -> str:
    return _plain(policy.shard.sub("", text)).strip(" -_:")


def workflow_spellings(shown: str, path: str) -> set[str]:
    """With `run-name`, GitHub gives each run another name, and only the file's lasts."""
    file = path.rpartition("/")[2]
    return {_plain(name) for name in (shown, file, file.rpartition(".")[0]) if name}


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").casefold().split())
