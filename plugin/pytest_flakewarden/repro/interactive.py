"""`pytest --flakewarden-repro`: one search, for a person at a terminal."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

import pytest

from flakewarden_shared.terminal import say
from pytest_flakewarden.options import DEFAULT_REPRO_BUDGET, repro_budget
from pytest_flakewarden.repro.command_lines import Commands, node_id_of
from pytest_flakewarden.repro.lab import Lab
from pytest_flakewarden.repro.replay import Replay, first_seeds
from pytest_flakewarden.repro.search import CauseSearch


def reproduce(config: pytest.Config) -> None:
    folder, report = config.invocation_params.dir, config.option.flakewarden_replay
    replay = Replay.read(folder / report) if report else None
    target = _target(config, replay)
    json_file = _json_file(config)
    commands = Commands.like(config)

    say(f"flakewarden: looking for what makes {target} fail")
    with Lab(commands, target, repro_budget(config) or DEFAULT_REPRO_BUDGET) as lab:
        search = CauseSearch(lab, target, first_seeds(config, commands, replay), say)
        finding = search.run(partial(replay.preceding, target) if replay else None)

    command = finding.command(commands, target)
    say(f"\nCause: {finding.cause.value} ({lab.runs} runs)\n{finding.explanation}")
    if lab.failure:
        say(f"The failure: {lab.failure}")
    if command:
        say(f"\nThis makes it fail:\n  {command}")
    if json_file:
        answer = {
            "cause": finding.cause,
            "command": command,
            "polluters": finding.polluters,
            "runs": lab.runs,
            "needs_polluters": finding.needs_polluters,
            "explanation": finding.explanation,
        }
        json_file.write_text(json.dumps(answer, indent=2) + "\n")


def _target(config: pytest.Config, replay: Replay | None) -> str:
    if named := config.option.flakewarden_repro:
        return node_id_of(named, config)
    if replay and replay.failed:
        return replay.failed[0]
    raise pytest.UsageError("Name the test, with --flakewarden-repro=NODEID.")


def _json_file(config: pytest.Config) -> Path | None:
    """Refused now, and not after the search."""
    if not (name := config.option.flakewarden_repro_json):
        return None
    file: Path = config.invocation_params.dir / name
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError as error:
        raise pytest.UsageError(f"--flakewarden-repro-json: cannot write {name}: {error}") from None
    return file
