"""What one test did, on its way from the process that ran it to the one that reports."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import pytest

MAX_FAILURE_CHARACTERS = 4000
_MAX_MESSAGE_CHARACTERS = 1000
_REPORT_ATTRIBUTE = "flakewarden_record"


@dataclass
class RunRecord:
    """Kept only for a listed test, or one that did more than pass or skip once."""

    node_id: str
    action: str | None = None  # the plan's, if the test is listed
    url: str = ""
    attempts: list[str] = field(default_factory=list)
    failure: str = ""  # the first one, or the one that its guard objected to
    shapes: list[str] = field(default_factory=list)  # of all its failures, starting with that one
    muted_failure: bool = False
    real_failure: bool = False
    objection: str = ""  # why its guard failed it, though it is muted
    crashed: bool = False  # it took its process down
    cause: str = ""  # what a search found: a sentence, and on the next line a command

    @property
    def is_plain(self) -> bool:
        """Whether pytest's own report tells all of it."""
        return self.attempts in (["passed"], ["skipped"])

    def note_failure(self, report: pytest.TestReport, *, muted: bool) -> None:
        self.failure = self.failure or _describe(report)
        self.shapes = _distinct(*self.shapes, shape_of(report))
        self.muted_failure |= muted
        self.real_failure |= not muted

    def note_objection(self, objection: str, report: pytest.TestReport) -> None:
        self.objection = objection
        self.failure = _describe(report)
        self.shapes = _distinct(shape_of(report), *self.shapes)
        self.real_failure = True

    def followed_by(self, later: RunRecord) -> RunRecord:
        return replace(
            later,
            attempts=self.attempts + later.attempts,
            failure=self.failure or later.failure,
            shapes=_distinct(*self.shapes, *later.shapes),
            muted_failure=self.muted_failure or later.muted_failure,
            real_failure=self.real_failure or later.real_failure,
            crashed=self.crashed or later.crashed,
        )

    def attach_to(self, report: pytest.TestReport) -> None:
        # xdist carries a report's extra attributes, as long as they are plain data.
        setattr(report, _REPORT_ATTRIBUTE, vars(self) | {"attempts": list(self.attempts)})

    @classmethod
    def attached_to(cls, report: pytest.TestReport) -> RunRecord | None:
        fields = getattr(report, _REPORT_ATTRIBUTE, None)
        return cls(**fields) if fields else None


RECORD = pytest.StashKey[RunRecord]()


def shape_of(report: pytest.TestReport) -> str:
    """From the same text as in a JUnit report, so that flakes seen without the plugin have the same shape."""
    from flakewarden_shared.failures import shape_id  # slow to import, and a green job has no use for it

    crash = getattr(report.longrepr, "reprcrash", None)
    return shape_id(f"{crash.message}\n\n{report.longrepr}" if crash else str(report.longrepr))


def _distinct(*shapes: str) -> list[str]:
    return list(dict.fromkeys(shapes))


def _describe(report: pytest.TestReport) -> str:
    """The message, then as much as fits of the end of the trace, where the error was raised."""
    trace = str(report.longrepr)
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        text = trace[:MAX_FAILURE_CHARACTERS]
    else:
        message = crash.message[:_MAX_MESSAGE_CHARACTERS] + "\n\n"
        text = message + trace[len(message) - MAX_FAILURE_CHARACTERS :]
    # xdist cannot send a lone surrogate.
    return text.encode(errors="replace").decode()
