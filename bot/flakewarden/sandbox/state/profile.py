"""A repository's name, settings, people and commits, which depend on nothing else in it."""

from typing import Literal

from .git import Git
from .world import World

Role = Literal["admin", "maintain", "write", "triage", "read"]

MAINTAINER = "maintainer"
"""The person who acts when no other is named. Has write access to every repository."""


class RepositoryProfile:
    def __init__(self, world: World, full_name: str, default_branch: str, *, is_fork: bool) -> None:
        self.world = world
        self.id = world.next_id()
        self.full_name = full_name
        self.former_names: list[str] = []
        self.default_branch = default_branch
        self.is_fork = is_fork
        self.created_at = world.now()
        self.archived = False
        self.has_issues = True
        self.collaborators: dict[str, Role] = {MAINTAINER: "write"}
        self.git = Git(world)

    def __repr__(self) -> str:
        return f"<Repository {self.full_name}>"

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def name(self) -> str:
        return self.full_name.partition("/")[2]

    @property
    def url(self) -> str:
        return f"{self.world.url}/repos/{self.full_name}"

    @property
    def html_url(self) -> str:
        return f"{self.world.web_url}/{self.full_name}"

    def rename(self, full_name: str) -> None:
        """Take a new name, or a new owner. The old name redirects: 301 for reads, 307 for writes."""
        with self.world.lock:
            self.former_names.append(self.full_name)
            self.full_name = full_name

    def role(self, login: str) -> Role:
        return self.collaborators.get(login, "read")

    def can_push(self, login: str) -> bool:
        return self.role(login) in ("admin", "maintain", "write")
