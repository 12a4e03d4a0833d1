"""The workflows that run for new code, with the jobs of the workflows that they call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from flakewarden.setup.fit.documents import EXPRESSION, Table, UnreadableError, items, load, rewritten, table

WORKFLOWS = ".github/workflows"

_TESTING_EVENTS = {"push", "pull_request", "pull_request_target", "merge_group"}
_INPUT = re.compile(r"(?<![\w.])(?:github\.event\.)?inputs\.([\w-]+)")
_ABOUT_THE_EVENT = re.compile(r"github\.(event|ref|head_ref|base_ref|actor)|needs\.")
_MAX_CALLS = 4  # one inside another


@dataclass(frozen=True)
class WorkflowJob:
    id: str
    path: str  # of the file that has its steps
    definition: Table  # with its workflow's env and defaults, and its inputs filled in
    siblings: Table  # the jobs of that file, for `needs`
    has_restricted_start: bool = False  # its workflow, or the job that calls that, is not for every branch

    @property
    def steps(self) -> list[Table]:
        return [step for step in items(self.definition.get("steps")) if isinstance(step, dict)]

    @property
    def matrix(self) -> dict[str, list[object]]:
        """Every value of each key."""
        matrix = table(table(self.definition.get("strategy")).get("matrix"))
        values = {key: items(found) for key, found in matrix.items() if key not in ("include", "exclude")}
        for row in items(matrix.get("include")):
            for key, value in table(row).items():
                values.setdefault(key, []).append(value)
        return values

    @property
    def is_restricted(self) -> bool:
        """Whether a filter, a condition or an environment keeps some branches from it or what it needs."""
        jobs = [self.definition]
        for job in jobs:  # which grows
            needed = [table(self.siblings.get(str(name))) for name in items(job.get("needs"))]
            jobs += [other for other in needed if other not in jobs]
        return self.has_restricted_start or any(
            "environment" in job or is_for_some_events(job) for job in jobs
        )

    def sibling(self, name: str) -> "WorkflowJob":
        return replace(self, id=name, definition=table(self.siblings.get(name)))


def is_for_some_events(job_or_step: Table) -> bool:
    return bool(_ABOUT_THE_EVENT.search(str(job_or_step.get("if", ""))))


@dataclass(frozen=True)
class Workflow:
    name: str
    jobs: list[WorkflowJob]


@dataclass
class Workflows:
    root: Path
    found: list[Workflow] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path
    foreign: list[str] = field(default_factory=list)  # called in other repositories

    @classmethod
    def read(cls, root: Path) -> "Workflows":
        workflows = cls(root)
        for file in sorted((root / WORKFLOWS).glob("*")):
            path = f"{WORKFLOWS}/{file.name}"
            document = workflows._load(path) if file.suffix in (".yml", ".yaml") else {}
            if _events(document.get("on")) & _TESTING_EVENTS:
                is_restricted = not _runs_for_any_branch(document["on"])
                jobs = list(workflows._jobs(path, document, {}, is_restricted=is_restricted))
                workflows.found.append(Workflow(str(document.get("name") or path), jobs))
        return workflows

    def steps_inside(self, step: Table) -> tuple[str, list[Table]]:
        """The file and the steps of the repository's own composite action, if the step uses one."""
        folder = str(step.get("uses", ""))
        paths = [Path(folder, name).as_posix() for name in ("action.yml", "action.yaml")]
        path = next((path for path in paths if (self.root / path).is_file()), "")
        if not folder.startswith("./") or not path:
            return "", []
        action = self._load(path, needs="runs")
        inputs = _defaults(action) | table(step.get("with"))
        steps = _with_inputs(items(table(action.get("runs")).get("steps")), inputs)
        return path, [_inside(step, inner) for inner in steps if isinstance(inner, dict)]

    def _load(self, path: str, needs: str = "on") -> Table:
        try:
            document = load(self.root / path)
        except UnreadableError as error:
            self.unreadable[path] = str(error)
            return {}
        if needs not in document:
            self.unreadable[path] = f"it has no `{needs}`"
        return document

    def _jobs(
        self, path: str, document: Table, inputs: Table, *, is_restricted: bool, depth: int = 0
    ) -> Iterator[WorkflowJob]:
        document = _with_inputs(document, inputs)
        jobs = {name: _inheriting(table(job), document) for name, job in table(document.get("jobs")).items()}
        for name, definition in jobs.items():
            job = WorkflowJob(name, path, definition, jobs, is_restricted)
            called = str(definition.get("uses", ""))
            if not called:
                yield job
            elif not called.startswith("./"):
                self.foreign.append(called.partition("@")[0])
            elif depth < _MAX_CALLS:
                yield from self._called_jobs(job, called.removeprefix("./"), depth + 1)

    def _called_jobs(self, caller: WorkflowJob, path: str, depth: int) -> Iterator[WorkflowJob]:
        document = self._load(path)
        declared = table(table(document.get("on")).get("workflow_call"))
        inputs = _defaults(declared) | table(caller.definition.get("with"))
        for job in self._jobs(path, document, inputs, is_restricted=caller.is_restricted, depth=depth):
            definition = _with_matrix_of(caller.definition, job.definition)
            yield replace(job, definition=definition, siblings=caller.siblings | job.siblings)


def _events(on: object) -> set[str]:
    """But for the push of a tag, which is no new code."""
    events = set(map(str, items(on)))
    filters = {name.removesuffix("-ignore") for name in table(table(on).get("push"))}
    return events - {"push"} if "tags" in filters and "branches" not in filters else events


def _runs_for_any_branch(on: object) -> bool:
    events, push_filters = _events(on), table(table(on).get("push"))
    return "pull_request" in events or ("push" in events and "branches" not in push_filters)


def _inheriting(job: Table, workflow: Table) -> Table:
    env = table(workflow.get("env")) | table(job.get("env"))
    run = table(table(workflow.get("defaults")).get("run")) | table(table(job.get("defaults")).get("run"))
    return job | ({"env": env} if env else {}) | ({"defaults": {"run": run}} if run else {})


def _with_matrix_of(caller: Table, job: Table) -> Table:
    outer, inner = (table(each.get("strategy")).get("matrix") for each in (caller, job))
    if not outer:
        return job
    matrix = table(outer) | table(inner) if inner else outer
    return job | {"strategy": {"matrix": matrix}}


def _inside(outer: Table, step: Table) -> Table:
    """A composite action's step, as it would be written in the job."""
    step = table(rewritten(step, lambda text: _with_action_path(text, outer["uses"])))
    env = table(outer.get("env")) | table(step.get("env"))
    condition: Table = {"if": outer["if"]} if "if" in outer else {}
    return condition | step | ({"env": env} if env else {})


def _with_action_path(text: str, folder: str) -> str:
    return type(text)(re.sub(r"\$\{\{\s*github\.action_path\s*\}\}", lambda _: folder, text))


def _defaults(owner: Table) -> Table:
    inputs = {name: table(declared) for name, declared in table(owner.get("inputs")).items()}
    unset = {"boolean": "false", "number": "0"}
    return {name: spec.get("default", unset.get(str(spec.get("type")), "")) for name, spec in inputs.items()}


def _with_inputs(value: Any, inputs: Table) -> Any:
    def given(use: re.Match[str]) -> str:
        found = inputs.get(use[1], "")
        return found if isinstance(found, str) else ""

    def fill_expression(expression: re.Match[str]) -> str:
        if use := _INPUT.fullmatch(expression[1]):
            return given(use)
        return _INPUT.sub(lambda use: _as_operand(given(use)), expression[0])

    def fill(text: str) -> str:
        whole = EXPRESSION.fullmatch(text)
        if whole and (use := _INPUT.fullmatch(whole[1])):
            return given(use)  # quoted or not, as it was given
        return type(text)(EXPRESSION.sub(fill_expression, text))

    return rewritten(value, fill)


def _as_operand(text: str) -> str:
    if text in ("true", "false"):
        return text
    if text.count("${{") == 1 and (whole := EXPRESSION.fullmatch(text)):
        return f"({whole[1]})"
    operands = EXPRESSION.findall(text)
    places = iter(range(len(operands)))
    literal = "'" + EXPRESSION.sub(lambda _: f"{{{next(places)}}}", text).replace("'", "''") + "'"
    return f"format({', '.join([literal, *operands])})" if operands else literal
