"""What a checkout shows of how its tests are run."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from flakewarden.decoding import as_text

WORKFLOWS = ".github/workflows"

_TESTING_EVENTS = ("push", "pull_request", "merge_group")
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "pytest.ini", "tox.ini")
_OTHER_FILES = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle*", "*.sln*", "*.csproj")


@dataclass(frozen=True)
class Workflow:
    name: str
    systems: frozenset[str]  # of the hosted runners that it mentions


@dataclass(frozen=True)
class Project:
    root: Path
    workflows: list[Workflow]  # those that run for new code
    unreadable: list[str]

    @property
    def uses_pytest(self) -> bool:
        """Unless it is plainly in another language."""
        return self._has(_PYTHON_FILES) or not self._has(_OTHER_FILES)

    @property
    def runners(self) -> list[str]:
        systems = {system for workflow in self.workflows for system in workflow.systems}
        return [f"{system}-latest" for system in sorted(systems or {"ubuntu"})]

    @property
    def pip_arguments(self) -> str:
        """A first guess at how it is installed."""
        if self._has(("requirements.txt",)):
            return "--requirement requirements.txt"
        return "--editable ." if self._has(("pyproject.toml", "setup.py")) else "pytest"

    def _has(self, patterns: tuple[str, ...]) -> bool:
        return any(any(self.root.glob(pattern)) for pattern in patterns)


def read_project(folder: Path) -> Project:
    """The checkout that holds `folder`: GitHub looks for workflows only at its root."""
    folder = folder.resolve()
    root = next((it for it in (folder, *folder.parents) if (it / ".git").exists()), folder)
    workflows, unreadable = [], []
    for file in sorted(it for it in (root / WORKFLOWS).glob("*") if it.suffix in (".yml", ".yaml")):
        path = f"{WORKFLOWS}/{file.name}"
        try:
            # This loader keeps all scalars as text. The others read the key `on` as True.
            document = yaml.load(as_text(file.read_bytes()), yaml.BaseLoader)
        except (OSError, yaml.YAMLError):
            document = None
        if not isinstance(document, dict):
            unreadable.append(path)
        elif _runs_for_new_code(document.get("on", "")):
            systems = re.findall(r"\b(ubuntu|macos|windows)-(?:latest|\d)", str(document.get("jobs")).lower())
            workflows.append(Workflow(str(document.get("name") or path), frozenset(systems)))
    return Project(root, workflows, unreadable)


def _runs_for_new_code(on: str | list[object] | dict[str, object]) -> bool:
    events = [on] if isinstance(on, str) else list(on)
    return any(event in events for event in _TESTING_EVENTS)
