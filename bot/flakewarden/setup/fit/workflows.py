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
_MAX_CALLS = 4  # one inside another


@dataclass(frozen=True)
class WorkflowJob:
    id: str
    path: str  # of the file that has its steps
    definition: Table  # with its workflow's env and defaults, and its inputs filled in
    siblings: Table  # the jobs of that file, for `needs`

    @property
    def steps(self) -> list[Table]:
        return [step for step in items(self.definition.get("steps")) if isinstance(step, dict)]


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
                jobs = list(workflows._jobs(path, document, {}, depth=0))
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

    def _jobs(self, path: str, document: Table, inputs: Table, depth: int) -> Iterator[WorkflowJob]:
        document = _with_inputs(document, inputs)
        jobs = {name: _inheriting(table(job), document) for name, job in table(document.get("jobs")).items()}
        for name, job in jobs.items():
            called = str(job.get("uses", ""))
            if not called:
                yield WorkflowJob(name, path, job, jobs)
            elif not called.startswith("./"):
                self.foreign.append(called.partition("@")[0])
            elif depth < _MAX_CALLS:
                callee = self._load(called[2:])
                given = _defaults(table(table(callee.get("on")).get("workflow_call"))) | table(
                    job.get("with")
                )
                for inner in self._jobs(called[2:], callee, given, depth + 1):
                    definition = _with_matrix_of(job, inner.definition)
                    yield replace(inner, definition=definition, siblings=jobs | inner.siblings)


def _events(on: object) -> set[str]:
    """But for the push of a tag, which is no new code."""
    events = set(map(str, items(on)))
    filters = {name.removesuffix("-ignore") for name in table(table(on).get("push"))}
    return events - {"push"} if "tags" in filters and "branches" not in filters else events


def _inheriting(job: Table, workflow: Table) -> Table:
    env = table(workflow.get("env")) | table(job.get("env"))
    run = table(table(workflow.get("defaults")).get("run")) | table(table(job.get("defaults")).get("run"))
    return job | ({"env": env} if env else {}) | ({"defaults": {"run": run}} if run else {})


def _with_matrix_of(caller: Table, job: Table) -> Table:
    outer, inner = (table(it.get("strategy")).get("matrix") for it in (caller, job))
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
    return {name: it.get("default", unset.get(str(it.get("type")), "")) for name, it in inputs.items()}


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
