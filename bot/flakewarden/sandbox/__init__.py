"""A stateful GitHub on loopback, for the demo and the tests."""

from . import faults
from .sandbox import Sandbox
from .state.apps import App, Installation
from .state.issues import Comment, Issue, PullRequest
from .state.repository import Repository
from .state.runs import Artifact, Job, Run

__all__ = [
    "App",
    "Artifact",
    "Comment",
    "Installation",
    "Issue",
    "Job",
    "PullRequest",
    "Repository",
    "Run",
    "Sandbox",
    "faults",
]
