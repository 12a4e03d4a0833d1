"""Just enough of Git to keep files on branches."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from .world import World


@dataclass(frozen=True, kw_only=True)
class Commit:
    sha: str
    tree: str
    parents: Sequence[str]
    message: str
    author: str
    created_at: datetime


class Git:
    def __init__(self, world: World) -> None:
        self._world = world
        self.blobs: dict[str, bytes] = {}
        self.trees: dict[str, Mapping[str, str]] = {}
        """Trees are flat: each maps whole paths to blobs."""
        self.commits: dict[str, Commit] = {}
        self.branches: dict[str, Commit] = {}

    def add_blob(self, content: bytes) -> str:
        # Git's own formula, so that a client can tell an unchanged file without reading it.
        sha = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
        self.blobs[sha] = content
        return sha

    def add_tree(self, blobs: Mapping[str, str]) -> str:
        sha = hashlib.sha1(repr(sorted(blobs.items())).encode()).hexdigest()
        self.trees[sha] = blobs
        return sha

    def add_commit(self, tree: str, parents: Sequence[str], *, message: str, author: str) -> Commit:
        sha, now = self._world.next_sha(), self._world.now()
        commit = Commit(sha=sha, tree=tree, parents=parents, message=message, author=author, created_at=now)
        self.commits[sha] = commit
        return commit

    def commit_file(self, branch: str, path: str, content: bytes, *, message: str, author: str) -> Commit:
        """Commit one file to a branch, which starts as an orphan if it is new."""
        tip = self.branches.get(branch)
        tree = self.add_tree({**(self.trees[tip.tree] if tip else {}), path: self.add_blob(content)})
        self.branches[branch] = self.add_commit(
            tree, [tip.sha] if tip else [], message=message, author=author
        )
        return self.branches[branch]

    def resolve(self, ref: str) -> Commit | None:
        return self.branches.get(ref.removeprefix("refs/").removeprefix("heads/")) or self.commits.get(ref)

    def blob_at(self, ref: str, path: str) -> str | None:
        commit = self.resolve(ref)
        return self.trees[commit.tree].get(path) if commit else None
