"""Writes the policy and the workflows into a checkout, and never over a file."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.policy_file import REPOSITORY_POLICY, parse_policy
from flakewarden.packaged import packaged
from flakewarden.quarantine.publish import FILE
from flakewarden.setup.fit.documents import dump
from flakewarden.setup.fit.jobs import TestJob
from flakewarden.setup.fit.rerun import RerunJobs
from flakewarden.setup.fit.wiring import Addresses, JobWiring, advise
from flakewarden.setup.fit.workflows import WORKFLOWS
from flakewarden.setup.project import Project, read_project
from flakewarden.setup.source import action_at, git_url

SYNC_WORKFLOW = f"{WORKFLOWS}/flakewarden.yml"
RERUN_WORKFLOW = f"{WORKFLOWS}/rerun-disabled.yml"

_SYNC_NAME, _RERUN_NAME = "flakewarden", "Rerun disabled tests"
_BRANCH = "flakewarden-data"
_YOUR_URL, _YOUR_ACTION = "YOUR_FLAKEWARDEN_URL", "YOUR_ORG/flakewarden@COMMIT"


@dataclass(frozen=True)
class Scaffold:
    root: Path
    written: list[str]
    kept: list[str]
    followed: list[str]  # the workflows that wake a sync
    to_do: list[str]  # before the bot works
    jobs: list[JobWiring]
    steps: str  # for all the test jobs, as YAML
    rerun_notes: list[str]


def init(folder: Path, *, source: str | None, workflows: Sequence[str], pytest: bool | None) -> Scaffold:
    if not folder.is_dir():
        raise ConfigError(f"{folder} is not a folder. Name your repository's checkout.")
    project, source = read_project(folder), git_url(source)
    followed = _followed(project, workflows)
    branch = _published_branch(project.root)
    addresses = Addresses(
        source=source or "${{ vars.FLAKEWARDEN_SOURCE }}",
        action=action_at(source) or _YOUR_ACTION,
        disabled_list="https://raw.githubusercontent.com/${{ github.repository }}/"
        + f"{branch or _BRANCH}/{FILE}",
    )
    test_jobs = _test_jobs(project, workflows, pytest)
    rerun = RerunJobs(project.workflows, addresses)
    for job in test_jobs:
        rerun.add(job)
    values = {
        "SOURCE": addresses.source,
        "ACTION": addresses.action,
        "LIST": addresses.disabled_list,
        "WORKFLOWS": _yaml([*map(_literal, followed or ["CI"]), *([_RERUN_NAME] if rerun.jobs else [])]),
        "JOBS": dump({"jobs": rerun.jobs}).rstrip("\n"),
    }
    paths = [REPOSITORY_POLICY, SYNC_WORKFLOW, *([RERUN_WORKFLOW] if rerun.jobs else [])]
    texts = {path: _fill(path.removeprefix(".github/"), values) for path in paths}
    written = [path for path, text in texts.items() if _create(project.root / path, text)]

    # A fork's pull request is given no variables, so a test job that read one would fail for it.
    for_test_jobs = replace(addresses, source=source or _YOUR_URL)
    advice = _advice(test_jobs, project.root, for_test_jobs) or [_example(values)]
    steps = "".join(job.steps for job in advice)

    to_do = list(_unread(project))
    if not source:
        to_do.append(
            "Set the repository variable FLAKEWARDEN_SOURCE to the git URL of your copy of flakewarden, "
            f"such as https://github.com/acme/flakewarden@COMMIT, and write it in place of {_YOUR_URL}."
        )
    if _YOUR_ACTION in steps:
        to_do.append(
            f"Write your copy of flakewarden on GitHub in place of {_YOUR_ACTION}, wherever that stands."
        )
    if not branch:
        to_do.append(f'Add branch = "{_BRANCH}" under [publish] in {REPOSITORY_POLICY}.')
    if SYNC_WORKFLOW in written and not followed:
        to_do.append(f'Name your test workflows in {SYNC_WORKFLOW}. None was found, so it follows "CI".')
    kept = [path for path in paths if path not in written]
    rerun_notes = [] if RERUN_WORKFLOW in kept else _rerun_notes(rerun, test_jobs)
    return Scaffold(project.root, written, kept, followed, to_do, advice, steps, rerun_notes)


def _advice(test_jobs: list[TestJob], root: Path, addresses: Addresses) -> list[JobWiring]:
    """Once for a job that several workflows call."""
    wirings = [advise(job, root, addresses) for job in test_jobs]
    return list({(wiring.path, wiring.job, wiring.steps): wiring for wiring in wirings}.values())


def _followed(project: Project, asked: Sequence[str]) -> list[str]:
    if any(not name.strip() or name.lower() == _SYNC_NAME for name in asked):
        raise ConfigError(
            f'--workflow cannot be empty or "{_SYNC_NAME}", which would start itself for ever. '
            "Name a workflow that runs tests."
        )
    with_tests = [name for name, _ in project.test_jobs]
    names = asked or with_tests or [workflow.name for workflow in project.workflows.found]
    return [name for name in dict.fromkeys(names) if name != _RERUN_NAME and name.lower() != _SYNC_NAME]


def _test_jobs(project: Project, workflows: Sequence[str], pytest: bool | None) -> list[TestJob]:
    jobs = [job for name, job in project.test_jobs if name in workflows or not workflows]
    if pytest is not None:
        jobs = [job for job in jobs if ("pytest" in job.runners) == pytest]
    if not jobs and (project.looks_like_python if pytest is None else pytest):
        return [project.guessed_pytest_job()]
    return jobs


def _example(values: dict[str, str]) -> JobWiring:
    note = (
        "Write your own command in place of YOUR_TEST_COMMAND, and its report's path in place of report.xml. "
        "flakewarden's docs/runners.md has both for each runner."
    )
    return JobWiring("", "test", [], "", [], _fill("steps/gate.yml", values), [note])


def _unread(project: Project) -> Iterator[str]:
    for path, reason in project.workflows.unreadable.items():
        yield f"Mend {path}, which cannot be read ({reason})."
    if foreign := ", ".join(dict.fromkeys(project.workflows.foreign)):
        yield (
            f"Workflows in other repositories were not read: {foreign}. "
            f"If one runs tests, name its caller in {SYNC_WORKFLOW}."
        )


def _rerun_notes(rerun: RerunJobs, test_jobs: list[TestJob]) -> list[str]:
    notes = [f"Left out of {RERUN_WORKFLOW}, from the job {what}." for what in rerun.left_out]
    if not rerun.jobs:
        return [*notes, f"No job can repeat disabled tests yet, so there is no {RERUN_WORKFLOW}."]
    if not test_jobs[0].job.path:
        return [f"Make {RERUN_WORKFLOW} install your project as your test job does."]
    if any("docker" in job.through for job in test_jobs):
        notes.append("In a container, it runs every test until you pass on the variables below.")
    return [f"Read {RERUN_WORKFLOW}: it runs each night, with the matrix of each job that it copies.", *notes]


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
