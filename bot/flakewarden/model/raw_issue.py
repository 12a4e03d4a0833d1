"""An issue as GitHub holds it, and the labels that mean something to us."""

import re
from dataclasses import dataclass
from datetime import datetime

from flakewarden.model.pull_requests import FixingPull
from flakewarden_shared.redaction import cut_secrets

SKIPPED = "skipped"
MUTED = "muted"
HOLD = "flakewarden: hold"

MAX_LABEL = 50
MAX_TITLE = 256
MAX_BODY = 65_536

_BOTS_PART = re.compile(r"<!-- flakewarden: (?:(?!<!-- flakewarden:).)*", re.DOTALL)


def without_secrets(body: str) -> str:
    """Older versions quoted failures uncut. A person's text is left alone, since edits write it back."""
    end = body.rfind("<!-- flakewarden:v")
    if end < 0:
        return body
    return _BOTS_PART.sub(lambda part: cut_secrets(part[0]), body[:end]) + body[end:]


@dataclass(frozen=True)
class RawIssue:
    number: int
    url: str
    title: str
    body: str
    labels: tuple[str, ...]
    author: str
    is_open: bool
    locked: bool
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None  # the last time, which our copy keeps for an open issue too
    reopened: bool = False

    def has_label(self, label: str) -> bool:
        return label.lower() in (own.lower() for own in self.labels)

    def says_the_same_as(self, other: "RawIssue | None") -> bool:
        """A comment moves `updated_at`, and changes nothing that a decision rests on."""
        return other is not None and self._said == other._said

    @property
    def _said(self) -> object:
        return self.title, self.body, set(self.labels), self.is_open, self.locked


@dataclass(frozen=True)
class RawPull(RawIssue):
    """A pull request, which GitHub lists among the issues."""

    fixing: FixingPull | None = None
