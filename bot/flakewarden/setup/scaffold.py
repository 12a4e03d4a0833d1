"""Writes the policy and the workflows into a checkout, and never over a file."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.policy_file import REPOSITORY_POLICY, parse_policy
from flakewarden.packaged import packaged
from flakewarden.quarantine.publish import FILE
from flakewarden.setup.project import WORKFLOWS, Project, read_project
from flakewarden.setup.source import git_url

SYNC_WORKFLOW = f"{WORKFLOWS}/flakewarden.yml"
RERUN_WORKFLOW = f"{WORKFLOWS}/rerun-disabled.yml"

_SYNC_NAME, _RERUN_NAME = "flakewarden", "Rerun disabled tests"
_BRANCH = "flakewarden-data"
_YOUR_URL = "YOUR_FLAKEWARDEN_URL"


@dataclass(frozen=True)
class Scaffold:
    root: Path
    written: list[str]
    kept: list[str]
    steps: str  # for the user's test job, as YAML
    to_do: list[str]


def init(folder: Path, *, source: str | None, workflows: Sequence[str], pytest: bool | None) -> Scaffold:
    if not folder.is_dir():
        raise ConfigError(f"{folder} is not a folder. Name your repository's checkout.")
    project, source = read_project(folder), git_url(source)
    pytest = project.uses_pytest if pytest is None else pytest
    followed = _followed(project, workflows)
    branch = _published_branch(project.root)
    values = {
        "SOURCE": source or "${{ vars.FLAKEWARDEN_SOURCE }}",
        "LIST": "https://raw.githubusercontent.com/${{ github.repository }}/" + f"{branch or _BRANCH}/{FILE}",
        "WORKFLOWS": _yaml([*map(_literal, followed or ["CI"]), *([_RERUN_NAME] if pytest else [])]),
        "RUNNERS": _yaml(project.runners),
        "PROJECT": project.pip_arguments,
    }
    paths = [REPOSITORY_POLICY, SYNC_WORKFLOW, *([RERUN_WORKFLOW] if pytest else [])]
    written = [it for it in paths if _create(project.root / it, _fill(it.removeprefix(".github/"), values))]

    to_do = {
        "Set the repository variable FLAKEWARDEN_SOURCE to the git URL of your copy of flakewarden, "
        f"such as https://github.com/acme/flakewarden@COMMIT, and write it in place of {_YOUR_URL}.": (
            not source
        ),
        "Write your own command in place of YOUR_TEST_COMMAND, and its report's path in place of junit.xml. "
        "flakewarden's docs/runners.md has both for each runner.": not pytest,
        f'Add branch = "{_BRANCH}" under [publish] in {REPOSITORY_POLICY}.': not branch,
        f'Name your test workflows in {SYNC_WORKFLOW}. None was found, so it follows "CI".': (
            SYNC_WORKFLOW in written and not followed
        ),
        f"Mend {', '.join(project.unreadable)}, which cannot be read as a workflow.": project.unreadable,
        f"Make {RERUN_WORKFLOW} install your project as your test job does.": RERUN_WORKFLOW in written,
    }
    # A fork's pull request is given no variables, so a test job that read one would fail for it.
    steps = _fill(f"steps/{'pytest' if pytest else 'gate'}.yml", values | {"SOURCE": source or _YOUR_URL})
    return Scaffold(
        project.root,
        written,
        [path for path in paths if path not in written],
        steps,
        [text for text, needed in to_do.items() if needed],
    )


def _followed(project: Project, asked: Sequence[str]) -> list[str]:
    if any(not name.strip() or name.lower() == _SYNC_NAME for name in asked):
        raise ConfigError(
            f'--workflow cannot be empty or "{_SYNC_NAME}", which would start itself for ever. '
            "Name a workflow that runs tests."
        )
    names = asked or [name for name in project.workflows if name.lower() != _SYNC_NAME]
    return [name for name in dict.fromkeys(names) if name != _RERUN_NAME]


def _published_branch(root: Path) -> str | None:
    try:
        return parse_policy((root / REPOSITORY_POLICY).read_bytes(), REPOSITORY_POLICY).publish.branch
    except OSError:  # none yet, or writing it will say what is wrong
        return _BRANCH


def _literal(name: str) -> str:
    """GitHub reads these names as patterns, in which `C++` is an error and `*` matches our own workflow."""
    return re.sub(r"[\\*?+!\[\]]", r"\\\g<0>", name)


def _yaml(words: list[str]) -> str:
    return json.dumps(words, ensure_ascii=False)


def _fill(template: str, values: dict[str, str]) -> str:
    text = (packaged("config") / template).read_text(encoding="utf-8")
    return re.sub("__([A-Z]+)__", lambda found: values[found[1]], text)


def _create(path: Path, text: str) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            return False
        with path.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise FlakewardenError(
            f"{path} cannot be written: {error.strerror}. Check its folder, and run `flakewarden init` again."
        ) from None
    return True
