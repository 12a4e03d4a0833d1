"""What a checkout shows of how its tests are run."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from flakewarden.decoding import as_text

WORKFLOWS = ".github/workflows"

_TESTING_EVENTS = {"push", "pull_request", "merge_group"}
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "pytest.ini", "tox.ini")
_OTHER_FILES = (
    *("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle*"),
    *("*.sln*", "*.csproj", "Gemfile", "composer.json"),
)
_PYTEST = re.compile(r"\b(pytest|tox|nox)\b")
_OTHER_RUNNER = re.compile(
    r"\b((go|cargo|dotnet|npm|pnpm|yarn|manage\.py)( run)? test"
    r"|gotestsum|nextest|jest|vitest|mvnw?|gradlew?|rspec|phpunit|ctest|unittest)\b"
)
_SYSTEM = re.compile(r"\b(ubuntu|macos|windows)\b")


@dataclass(frozen=True)
class WorkflowJob:
    commands: str
    systems: frozenset[str]
    calls_workflow: bool


@dataclass(frozen=True)
class Project:
    root: Path
    workflows: list[str]  # the names of those that run for new code
    jobs: list[WorkflowJob]  # theirs, and those of the workflows that they may call
    unreadable: list[str]

    @property
    def uses_pytest(self) -> bool:
        """Commands tell more than files do: many a project in another language has Python for its docs."""
        if self._runs(_PYTEST):
            return True
        return not self._runs(_OTHER_RUNNER) and (self._has(_PYTHON_FILES) or not self._has(_OTHER_FILES))

    @property
    def runners(self) -> list[str]:
        """Those that run pytest, if that shows. A job that calls a workflow may hold its matrix."""
        jobs = self.jobs
        if self._runs(_PYTEST):
            jobs = [job for job in jobs if job.calls_workflow or _PYTEST.search(job.commands)]
        systems = {system for job in jobs for system in job.systems}
        return [f"{system}-latest" for system in sorted(systems or {"ubuntu"})]

    @property
    def pip_arguments(self) -> str:
        """A first guess at how it is installed."""
        if self._has(("requirements.txt",)):
            return "--requirement requirements.txt"
        return "--editable ." if self._has(("pyproject.toml", "setup.py")) else "pytest"

    def _runs(self, runner: re.Pattern[str]) -> bool:
        return any(runner.search(job.commands) for job in self.jobs)

    def _has(self, patterns: tuple[str, ...]) -> bool:
        return any(any(self.root.glob(pattern)) for pattern in patterns)


def checkout_of(folder: Path) -> Path:
    """The root of the checkout that holds `folder`: GitHub looks for `.github` only there."""
    folder = folder.resolve()
    return next((it for it in (folder, *folder.parents) if (it / ".git").exists()), folder)


def read_project(folder: Path) -> Project:
    root = checkout_of(folder)
    workflows, jobs, unreadable = [], list[WorkflowJob](), []
    for file in sorted(it for it in (root / WORKFLOWS).glob("*") if it.suffix in (".yml", ".yaml")):
        path = f"{WORKFLOWS}/{file.name}"
        try:
            # This loader keeps all scalars as text. The others read the key `on` as True.
            document = yaml.load(as_text(file.read_bytes()), yaml.BaseLoader)
        except (OSError, yaml.YAMLError):
            document = None
        if not isinstance(document, dict):
            unreadable.append(path)
            continue
        events = _events(document.get("on", ""))
        if events & _TESTING_EVENTS:
            workflows.append(str(document.get("name") or path))
        if events & {*_TESTING_EVENTS, "workflow_call"}:
            jobs += (_job(_table(job)) for job in _table(document.get("jobs")).values())
    return Project(root, workflows, jobs, unreadable)


def _events(on: str | list[object] | dict[str, object]) -> set[str]:
    """But for the push of a tag, which is no new code."""
    events = {on} if isinstance(on, str) else set(map(str, on))
    filters = {name.removesuffix("-ignore") for name in _table(_table(on).get("push"))}
    return events - {"push"} if "tags" in filters and "branches" not in filters else events


def _job(job: dict[str, Any]) -> WorkflowJob:
    commands = "\n".join(str(_table(step).get("run", "")) for step in job.get("steps", ()))
    where = str([job.get(key) for key in ("runs-on", "strategy", "with")]).lower()
    return WorkflowJob(commands, frozenset(_SYSTEM.findall(where)), calls_workflow="uses" in job)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
