"""A job's steps, as GitHub's markers divide them, and why each one failed."""

import re
from itertools import islice

from flakewarden.model.logs import FailedStep, JobLog, LoggedRun
from flakewarden.reports.logs.streams import StepOutput
from flakewarden.runners.text import storable
from flakewarden_shared.redaction import cut_secrets

_STEP_START = re.compile(r"\n(?:##\[group\]Run (.*)|Post job cleanup\.$)", re.MULTILINE)
# The echo of a step gives its shell or its inputs. A group that a script opens has neither.
_ECHO = re.compile(r"\n(?:shell: |with:$|env:$)", re.MULTILINE)
_ACTION = re.compile(r"[\w.-]+/[\w./-]+@\S+|\./\S*")
_CLEANUP = "Post job cleanup"
_GROUP_END = "\n##[endgroup]"
_MARKER = re.compile(r"\n##\[[a-z]{1,10}\]")
_ERROR = re.compile(r"\n##\[error\](.*)")
_EXIT = re.compile(r"Process completed with exit code|The process .* failed with exit code")
_INTERRUPTED = re.compile(
    r"^The (?:operation was canceled|action .* has timed out|runner has received|job .* exceeded)"
)
_GATE = re.compile(r"flakewarden(?:[ .]gate\b|@)")  # it may have skipped tests, which few runners show
_COMPLAINT = re.compile(
    r"\b(?:err|errors?|fatal|fail|failed|failure|panic|denied|refused|timed out|killed|unable|cannot)\b"
    r"|could not|(?:Error|Exception)\b|^E: ",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"complete log of this run|-> \[Help|Re-run Maven|full stack trace|For more information|\b0 failed|ok$"
)
_CHARS_SEARCHED = 100_000
_LINES_SEARCHED = 40
_LINES_KEPT = 3
_MAX_ERROR_CHARS = 300


class LogSteps:
    def __init__(self, log: JobLog) -> None:
        self._log = log
        self._begin("")

    def _begin(self, name: str) -> None:
        self._name = cut_secrets(storable(name))
        self._output = StepOutput()
        self._error = ""

    def add(self, block: str) -> None:
        at = 0
        starts = list(_STEP_START.finditer(block))
        limits = [start.start() for start in starts[1:]] + [len(block)]
        for start, limit in zip(starts, limits, strict=False):
            output_start = _end_of_echo(start, limit)
            if output_start is not None:
                self._add_output(block[at : start.start()])
                self.close()
                self._begin(start[1] or _CLEANUP)
                at = output_start
        self._add_output(block[at:])

    def _add_output(self, text: str) -> None:
        if "##[" in text:
            self._note_error(text)
            text = _MARKER.sub("\n", text)
        if text:
            self._output.add(text)

    def _note_error(self, text: str) -> None:
        if errors := [error for error in _ERROR.finditer(text) if self._ends_step(error[1])]:
            before = self._output.recent[-_CHARS_SEARCHED:] + text[: errors[-1].start()]
            self._error = _explain(errors[-1][1], before)

    def _ends_step(self, error: str) -> bool:
        """A script that passes may print errors too, as Playwright does for a retried test."""
        is_script = self._name and not _ACTION.fullmatch(self._name) and self._name != _CLEANUP
        return not is_script or bool(_EXIT.match(error) or _INTERRUPTED.match(error))

    def close(self) -> None:
        runs = self._output.close()
        for run in runs:
            run.step = self._name
            run.muted |= _GATE.search(self._name) is not None
            if _INTERRUPTED.search(self._error) and run is runs[-1]:
                run.problem = run.problem or "its step was stopped"
        self._log.runs.extend(runs)
        if self._error:
            in_tests = any(map(_has_failures, runs))
            self._log.failed_steps.append(
                FailedStep(self._name, cut_secrets(storable(self._error)), in_tests)
            )


def _has_failures(run: LoggedRun) -> bool:
    if run.counts and run.counts.failed:
        return True
    return any(result.fails_job for result in run.tests.values())


def _end_of_echo(start: re.Match[str], limit: int) -> int | None:
    """None if this is a group that a script opened, and no step."""
    block = start.string
    if start[1] is None:
        return start.end()
    end = block.find(_GROUP_END, start.end(), limit)
    if end >= 0 and (_ECHO.search(block, start.end(), end) or _ACTION.fullmatch(start[1])):
        return end + len(_GROUP_END)
    return None


def _explain(error: str, before: str) -> str:
    """An exit code says nothing, so the step's last complaints stand for it, or else its last line."""
    if not _EXIT.match(error):
        return error[:_MAX_ERROR_CHARS]
    last_lines = before.rsplit("\n", _LINES_SEARCHED)[1:]
    lines = [line.removeprefix("##[error]").strip()[:_MAX_ERROR_CHARS] for line in reversed(last_lines)]
    complaints = filter(_is_telling, filter(_COMPLAINT.search, lines))
    kept = [*islice(complaints, _LINES_KEPT)] or [error, *islice(filter(_is_telling, lines), 1)]
    return "\n".join(reversed(kept))


def _is_telling(line: str) -> bool:
    return bool(line) and not line.startswith("##[") and not _POINTER.search(line)
