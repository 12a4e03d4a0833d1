"""Job logs, from GitHub or from a terminal. What each runner prints is known to its own `log.py`."""

import re
from collections.abc import Iterator
from itertools import chain

from flakewarden.decoding import as_text
from flakewarden.model.logs import JobLog, LoggedRun
from flakewarden.reports import limits
from flakewarden.reports.files import File
from flakewarden.reports.logs import framing
from flakewarden.reports.logs.steps import LogSteps
from flakewarden.runners.entries import Findings
from flakewarden.runners.registry import RUNNERS
from flakewarden.runners.text import storable

_CONTROL = re.compile("[\0-\x06\x0e-\x1a\x1c-\x1f]")  # those that no terminal program prints
_MAX_CONTROL_SHARE = 0.05
_DIALECTS = {runner.name: runner.dialect for runner in RUNNERS}


def is_from_github(file: File) -> bool:
    return framing.has_stamps(as_text(file.head[:2000]))


def is_text(file: File) -> bool:
    head = as_text(file.head)
    return len(_CONTROL.findall(head)) <= _MAX_CONTROL_SHARE * len(head)


def check_size(file: File) -> None:
    if file.size > limits.MAX_LOG_BYTES:
        raise limits.Unreadable(f"passes the limit of {limits.MAX_LOG_BYTES // limits.MIB} MiB for a log")


def read(texts: Iterator[str], findings: Findings, log: JobLog) -> None:
    """Both are filled as far as the log can be read."""
    steps = LogSteps(log)
    try:
        for block in framing.blocks(texts):
            steps.add(block)
    finally:
        steps.close()
        for run in log.runs:
            _add_run(run, findings)


def _add_run(run: LoggedRun, findings: Findings) -> None:
    if not "".join(chain.from_iterable(run.tests)).isprintable():
        run.tests = {(storable(suite), storable(name)): result for (suite, name), result in run.tests.items()}
    if not run.complete:
        findings.crash = f"a run of {run.runner} is not whole: {run.problem or 'it has no summary'}"
    if "" in run.cached:
        return
    batches = {}
    for scope in dict.fromkeys(["", *run.scopes.values()]):
        batch = batches[scope] = findings.new_batch(_DIALECTS[run.runner])
        batch.scope = scope
        batch.may_be_rerun = run.runner in ("pytest", "go") and not run.prefix
    for test, result in run.tests.items():
        if test[0] not in run.cached:
            batches[run.scopes.get(test, "")].add(test, result)
