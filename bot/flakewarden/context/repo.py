"""What a use case is given: all that it needs for one repository."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from flakewarden.db.store import Store
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy

if TYPE_CHECKING:
    from flakewarden.github.remote import Remote

Clock = Callable[[], datetime]


@dataclass(frozen=True)
class StoredRepo:
    """One repository, as it is stored."""

    name: str
    store: Store
    policy: Policy
    clock: Clock
    public_url: str | None  # of the dashboard


@dataclass(frozen=True)
class ConnectedRepo(StoredRepo):
    """One repository, with a connection to GitHub. It is for one thread."""

    remote: Remote
    login: str
    # Set while the repository's own policy file is wrong. `policy` is then its last valid one.
    policy_error: ConfigError | None = None
