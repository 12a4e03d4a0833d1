"""Finds the jobs that run tests, and the steps in them that do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from flakewarden.setup.fit import makefiles
from flakewarden.setup.fit.commands import MAX_DEPTH, Invocation, invocations
from flakewarden.setup.fit.documents import EXPRESSION, Table, table, text_of
from flakewarden.setup.fit.downstream import is_in_another_repository
from flakewarden.setup.fit.gated import without_gate
from flakewarden.setup.fit.workflows import WorkflowJob, Workflows

# The runners that `gate` cannot reach through a script, and their commands.
STEERED_DIRECTLY = {"go": "go test", "nextest": "cargo nextest run"}

_PYTHON_INSTALLERS = ("uv", "poetry", "pdm", "hatch", "pipenv")
_JAVASCRIPT_INSTALLERS = ("pnpm", "yarn", "bun", "npm")
_JAVASCRIPT = {"jest", "vitest", "playwright", "mocha", "node"}

_SHELL_OPTIONS = re.compile(r"set -[eux]*(o pipefail)?|#.*|")
_SHARES_STATE = re.compile(
    r"(?m)^\s*(cd|pushd|export|unset|source|\.|set|eval|trap|ulimit|if|for|while|until|case|\w+=\S*$)(?!\S)"
    r"|^\s*\w+=[\"'$(]|<<|[{(&|]\s*$|\bactivate\b"
)


@dataclass(frozen=True)
class JobStep:
    definition: Table
    origin: Table  # the step as it is written, of which this may be one command
    folder: str  # in which it runs
    tests: tuple[Invocation, ...]
    action: str  # the file of the composite action that has it

    @property
    def through(self) -> set[str]:
        """The tools between the step and its runners."""
        return {tool for found in self.tests for tool in found.through}


@dataclass(frozen=True)
class TestJob:
    job: WorkflowJob
    steps: list[JobStep]

    @property
    def tests(self) -> list[Invocation]:
        return [found for step in self.steps for found in step.tests]

    @property
    def through(self) -> set[str]:
        return {tool for step in self.steps for tool in step.through}

    @property
    def runners(self) -> list[str]:
        return list(dict.fromkeys(found.runner for found in self.tests))

    @property
    def installer(self) -> str:
        """Empty for a runner that fetches what it needs, as Go does."""
        scripts = [str(step.definition.get("run", "")) for step in self.steps]
        called = [found.context for found in self.tests if found.through]
        words = set(re.findall(r"\w+", "\n".join(scripts + called)))
        if session_tools := {"tox", "nox"} & self.through:
            return max(session_tools)
        if {"pytest", "unittest"} & set(self.runners):
            return next((name for name in _PYTHON_INSTALLERS if name in words), "pip")
        candidates = _JAVASCRIPT_INSTALLERS if _JAVASCRIPT & set(self.runners) else ()
        return next((name for name in candidates if name in words), "")

    @property
    def matrix(self) -> list[str]:
        matrix = table(self.job.definition.get("strategy")).get("matrix")
        return ["an expression"] if isinstance(matrix, str) else list(self.job.matrix)

    @property
    def is_downstream(self) -> bool:
        """Whether all its tests are another repository's."""
        definitions = [step.definition for step in self.steps]
        return all(
            is_in_another_repository(step.definition["run"], step.folder, definitions)
            or all(found.is_downstream for found in step.tests)
            for step in self.steps
            if step.tests
        )


def as_test_job(job: WorkflowJob, workflows: Workflows) -> TestJob | None:
    steps = [found for step in job.steps for found in _examined(step, job, workflows)]
    return TestJob(job, steps) if any(step.tests for step in steps) else None


def _examined(step: Table, job: WorkflowJob, workflows: Workflows) -> list[JobStep]:
    """A composite action is opened only if the tests are in it."""
    action, inner = workflows.steps_inside(step)
    opened = [found for part in inner for found in _parts(part, job, workflows.root, action)]
    return opened if any(part.tests for part in opened) else _parts(step, job, workflows.root, "")


def _parts(step: Table, job: WorkflowJob, root: Path, action: str) -> list[JobStep]:
    """`gate` must wrap the tests alone, so a plain list of commands becomes a step for each."""
    if (bare := without_gate(step)) is not step:
        parts = _parts(bare, job, root, action)
        if any(part.tests for part in parts):
            return parts
    if not isinstance(step.get("run"), str):
        return [JobStep(step, step, ".", (), action)]
    defaults = {} if action else table(table(job.definition.get("defaults")).get("run"))
    folder = str((defaults | step).get("working-directory", "."))

    # A folder that the checkout lacks is mostly where the job puts the checkout.
    place = root / folder if (root / folder).is_dir() else root

    def examine(part: Table) -> JobStep:
        for script in _spellings(part["run"], job):
            if tests := tuple(invocations(script, place)):
                return JobStep(part, step, folder, tests, action)
        return JobStep(part, step, folder, (), action)

    whole = examine(step)
    commands = _independent_commands(step["run"])
    if any(found.runner in STEERED_DIRECTLY for found in whole.tests):
        commands = _without_make(commands, place)
    is_one_command = commands == _independent_commands(step["run"])[:1]
    if all(found.runner == "pytest" for found in whole.tests) or is_one_command or "id" in step:
        return [whole]
    shared = {key: value for key, value in step.items() if key != "name"}
    return [examine(shared | {"run": command}) for command in commands]


def _without_make(commands: list[str], folder: Path) -> list[str]:
    """With the commands of each plain recipe in place of the `make` that would run them."""

    def spelled_out(command: str) -> list[str]:
        script = makefiles.plain_script(command, folder)
        inner = _independent_commands(script)
        return inner if inner and inner != [script] else [command]

    for _ in range(MAX_DEPTH):
        commands = [inner for command in commands for inner in spelled_out(command)]
    return commands


def _independent_commands(script: str) -> list[str]:
    lines = [line.strip() for line in re.split(r"(?<!\\)\n", script)]
    commands = [
        command.strip()
        for line in lines
        if not _SHELL_OPTIONS.fullmatch(line)
        for command in ([line] if re.search(r"[\"'(|#]|\$\{\{", line) else line.split("&&"))
    ]
    has_open_quote = any(command.count(quote) % 2 for command in commands for quote in "\"'")
    return [script] if has_open_quote or _SHARES_STATE.search("\n".join(commands)) else commands


def _spellings(script: str, job: WorkflowJob) -> Iterator[str]:
    """The script, then the script with each value of the matrix or of `env`, which may name the tests."""
    yield script
    values = {f"matrix.{key}": found for key, found in job.matrix.items()}
    values |= {f"env.{key}": [found] for key, found in table(job.definition.get("env")).items()}
    for expression in EXPRESSION.finditer(script):
        for value in values.get(expression[1], ()):
            yield script.replace(expression[0], text_of(value))
