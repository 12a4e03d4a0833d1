"""What is disabled, as the issues tell it, and what their markers remember."""

from flakewarden.model.issues.issue import Entry, Issue, JobEntry
from flakewarden.model.issues.marker import LONG_AGO, JobName, Marker, Memory, Progress, Spell, State, Tally

__all__ = [
    "LONG_AGO",
    "Entry",
    "Issue",
    "JobEntry",
    "JobName",
    "Marker",
    "Memory",
    "Progress",
    "Spell",
    "State",
    "Tally",
]
