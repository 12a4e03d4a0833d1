"""The command about whole jobs: `plan-jobs`."""

import json
import os
from typing import Annotated

import typer

from flakewarden.cli.output import JsonFlag, print_json, say, warn


def plan_jobs(
    jobs: Annotated[list[str], typer.Argument(help="JOB, or JOB=VALUE,VALUE for a matrix.")],
    source: Annotated[
        str, typer.Option("--list", metavar="FILE|URL", envvar="FLAKEWARDEN_LIST", help="The disabled list.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Say which jobs of this workflow are to run, as a step's outputs.

    Example: flakewarden plan-jobs --list disabled.json docs test=linux,windows >> "$GITHUB_OUTPUT"
    """
    from flakewarden.pull_requests import planning
    from flakewarden.settings import Settings
    from flakewarden_shared.event import EventError
    from flakewarden_shared.sources import ListError, without_secrets

    disabled = []
    try:
        disabled = planning.disabled_jobs(source, os.environ)
    except ListError as error:
        warn(f"The list {without_secrets(source)} is not used, so every job runs: {error}.")
    except EventError as error:
        warn(f"GITHUB_EVENT_PATH is unreadable, so every job runs: {error}.")
    plan = planning.plan_jobs(jobs, disabled, os.environ, Settings.from_environment().policy().jobs)
    if as_json:
        print_json(plan)
    else:
        for job, runs in plan.items():
            say(f"{job}={json.dumps(runs, separators=(',', ':'))}")
