"""Puts the workflows that `init` writes, and those that the docs show, into one folder for actionlint."""

import re
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent, indent

import yaml

from flakewarden.setup import scaffold

# What a list of steps may take for granted.
JOB = """\
on: push
jobs:
  test:
    strategy:
      matrix:
        os: [ubuntu-latest]
    runs-on: ${{ matrix.os }}
    steps:
"""


def from_init() -> Iterator[tuple[str, str]]:
    sources = {"variable": None, "url": "https://github.com/acme/flakewarden@4f2a9c1"}
    for (kind, source), runner in product(sources.items(), ("pytest", "other")):
        with TemporaryDirectory() as folder:
            made = scaffold.init(Path(folder), source=source, workflows=(), pytest=runner == "pytest")
            yield f"init-{kind}-{runner}-steps", made.steps
            for file in made.root.glob(".github/workflows/*"):
                yield f"init-{kind}-{runner}-{file.stem}", file.read_text(encoding="utf-8")


def from_docs() -> Iterator[tuple[str, str]]:
    for page in [Path("README.md"), Path("plugin/README.md"), *Path("docs").rglob("*.md")]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"(?ms)^ *```ya?ml\n(.*?)^ *```", text):
            line = text.count("\n", 0, block.start()) + 1
            yield f"{'-'.join(page.with_suffix('').parts)}-line-{line}", dedent(block[1])


def from_action() -> tuple[str, str]:
    """actionlint reads no action's steps, so they go into a workflow with the same inputs."""
    action = yaml.safe_load(Path("action.yml").read_text(encoding="utf-8"))
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    return "action", yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"gate": job}})


def as_workflow(text: str) -> str | None:
    """None for other YAML, such as a compose file."""
    match yaml.load(text, yaml.BaseLoader):
        case {"on": _, "jobs": _}:
            return text
        case {"jobs": _}:
            return f"on: push\n{text}"
        case [{"run": _} | {"uses": _}, *_]:
            return JOB + indent(text, " " * 6)
    return None


if __name__ == "__main__":
    for name, text in (*from_init(), *from_docs(), from_action()):
        if workflow := as_workflow(text):
            Path(sys.argv[1], f"{name}.yml").write_text(workflow, encoding="utf-8")
