"""What could make the nightly copy of a job deploy or publish.

A copy has no secrets, no environment and no write permission, so on GitHub's machines it cannot. A step
that tries would only fail the job. But a team's own machine may hold keys.
"""

import re

from flakewarden.setup.fit.documents import EXPRESSION, Table, items, table, text_of
from flakewarden.setup.fit.workflows import WorkflowJob, is_for_some_events

_SECRET = re.compile(r"\bsecrets(\.(?!(?i:github_token)\b)[\w-]+|\[|\))")
_SENDING_COMMAND = re.compile(
    r"\b(deploy|publish|upload|codecov|coveralls)(?![\w/])"
    r"|\b(git|docker) push\b|\bgh (release|pr|issue)\b|\baws s3\b"
)
_INSTALLS_AND_COMMENTS = re.compile(r"\b(pip3?|npm|go) install\b[^&;\n]*|(^|\s)#.*")
_SENDING_ACTION = re.compile(
    r"deploy|publish|upload|codecov|coveralls|release|login|credentials|auth\b|push|comment|commit|pages"
)
_GITHUBS_MACHINE = re.compile(r"(ubuntu|windows|macos)-(latest|slim|[\d.]+)(-(arm|intel|x?large))?", re.I)
_OPERAND = re.compile(r"'([^']*)'|matrix\.([\w.-]+)")


def may_deploy(job: WorkflowJob, steps: list[Table]) -> bool:
    """What any branch may run as it is does not deploy, whatever its machine holds."""
    is_restricted = job.is_restricted or any(map(is_for_some_events, steps))
    return is_restricted and not all(map(_GITHUBS_MACHINE.fullmatch, _machines(job)))


def has_secret(settings: object) -> bool:
    return bool(_SECRET.search(text_of(settings)))


def seems_to_send(step: Table) -> bool:
    """By its words."""
    inputs = table(step.get("with"))
    script = _INSTALLS_AND_COMMENTS.sub("", str(step.get("run") or inputs.get("command", "")))
    is_gate = "rerun-disabled" in inputs
    return bool(_SENDING_COMMAND.search(script) or (not is_gate and _SENDING_ACTION.search(action_of(step))))


def action_of(step: Table) -> str:
    return str(step.get("uses", "")).partition("@")[0]


def _machines(job: WorkflowJob) -> list[str]:
    """The labels that `runs-on` may have. What cannot be worked out stays as it is written."""
    labels = text_of(items(job.definition.get("runs-on")))
    if not (expression := EXPRESSION.fullmatch(labels)):
        return labels.split("\n")
    return [label for choice in expression[1].split("||") for label in _values(choice.strip(), job)]


def _values(choice: str, job: WorkflowJob) -> list[str]:
    if not (operand := _OPERAND.fullmatch(choice)):
        return [choice]
    if not operand[2]:
        return [operand[1]]
    axis, _, field = operand[2].partition(".")
    values = job.matrix.get(axis, [choice])
    return [text_of(table(value).get(field) if field else value) for value in values]
