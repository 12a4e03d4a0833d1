"""The end of a rerun-disabled job: a search for each test's cause, which goes into the report."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence

import pytest

from flakewarden_shared.terminal import say
from pytest_flakewarden.options import DEFAULT_REPRO_BUDGET
from pytest_flakewarden.record import RunRecord
from pytest_flakewarden.repro.command_lines import Commands
from pytest_flakewarden.repro.findings import Cause
from pytest_flakewarden.repro.lab import Lab
from pytest_flakewarden.repro.replay import first_seeds
from pytest_flakewarden.repro.search import CauseSearch


def find_causes(config: pytest.Config, records: Sequence[RunRecord], budget: int) -> None:
    """Give the repeated tests their causes, for as long as the budget lasts."""
    deadline, commands = time.monotonic() + budget, Commands.like(config)
    repeated = [record for record in records if record.action == "mute" and "skipped" not in record.attempts]
    # First those that pass alone, of which the job has learnt least. Shuffled, so that each gets its night.
    random.SystemRandom().shuffle(repeated)
    repeated.sort(key=lambda record: "failed" in record.attempts)
    for place, record in enumerate(repeated):
        if (left := deadline - time.monotonic()) <= 0:
            break
        share = min(left, max(left / (len(repeated) - place), DEFAULT_REPRO_BUDGET))
        say(f"\nflakewarden: looking for what makes {record.node_id} fail")
        try:
            with Lab(commands, record.node_id, share) as lab:
                finding = CauseSearch(lab, record.node_id, first_seeds(config, commands), say).run()
        except pytest.UsageError as error:
            say(str(error))
            continue
        say(finding.explanation)
        if finding.cause is not Cause.NONE:
            record.cause = f"{finding.explanation}\n{finding.command(commands.portable, record.node_id)}"
