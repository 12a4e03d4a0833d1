"""GitHub's refusals, sorted by what a caller can do about them."""

from datetime import datetime

from pydantic import ValidationError

from flakewarden.errors import FlakewardenError


class GitHubError(FlakewardenError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class GoneError(GitHubError):
    """It does not exist, no longer does, or is hidden from this token."""


class UnavailableError(GitHubError):
    """No clear answer. If the request was a write, it may have landed."""


class BlockedError(GitHubError):
    """Every other request would be refused too."""


class RateLimitedError(BlockedError):
    _TEXT = "GitHub's rate limit is used up until {:%H:%M:%S} UTC. A sync after that resumes."

    def __init__(self, until: datetime) -> None:
        super().__init__(self._TEXT.format(until))
        self.until = until


class OverBudgetError(RateLimitedError):
    """The request was not sent. A more urgent one still would be."""

    _TEXT = (
        "GitHub's rate limit is nearly used up until {:%H:%M:%S} UTC, and the rest is kept for urgent work."
    )

    def __init__(self, until: datetime, priority: int) -> None:
        super().__init__(until)
        self.priority = priority


class TooLargeError(GitHubError):
    """A download passes our limit."""


def first_flaw(error: ValidationError) -> str:
    """Without the value, which pydantic would quote and which may be a secret."""
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))} {problem['msg']}".strip()
