"""What a checkout shows of how its tests are run."""

from dataclasses import dataclass
from pathlib import Path

from flakewarden.setup.fit.documents import Table
from flakewarden.setup.fit.jobs import TestJob, as_test_job
from flakewarden.setup.fit.workflows import WorkflowJob, Workflows

_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "pytest.ini", "tox.ini")
_OTHER_FILES = (
    *("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle*"),
    *("*.sln*", "*.csproj", "Gemfile", "composer.json"),
)


@dataclass(frozen=True)
class Project:
    root: Path
    workflows: Workflows
    test_jobs: list[tuple[str, TestJob]]  # each with the name of the workflow that starts it

    @property
    def looks_like_python(self) -> bool:
        return self._has(*_PYTHON_FILES) or not self._has(*_OTHER_FILES)

    def guessed_pytest_job(self) -> TestJob:
        """For a project whose workflows show none."""
        installed = "--editable . pytest" if self._has("pyproject.toml", "setup.py") else "pytest"
        if self._has("requirements.txt"):
            installed = "--requirement requirements.txt pytest"
        steps: list[Table] = [
            {"uses": "actions/checkout@v5", "with": {"persist-credentials": "false"}},
            {"uses": "actions/setup-python@v6", "with": {"python-version": "3.12"}},
            {"run": f"pip install {installed}"},
            {"run": "python -m pytest"},
        ]
        job = WorkflowJob("test", "", {"runs-on": "ubuntu-latest", "steps": steps}, {})
        guessed = as_test_job(job, self.workflows)
        assert guessed
        return guessed

    def _has(self, *patterns: str) -> bool:
        return any(any(self.root.glob(pattern)) for pattern in patterns)


def checkout_of(folder: Path) -> Path:
    """The root of the checkout that holds `folder`: GitHub looks for `.github` only there."""
    folder = folder.resolve()
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), folder)


def read_project(folder: Path) -> Project:
    root = checkout_of(folder)
    workflows = Workflows.read(root)
    test_jobs = [
        (workflow.name, test_job)
        for workflow in workflows.found
        for job in workflow.jobs
        if (test_job := as_test_job(job, workflows))
    ]
    return Project(root, workflows, test_jobs)
