"""What tells a test from its namesakes: the package that it is run in, or a runner's project or target."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

PROPERTY = "flakewarden.scope"
ROOT = "."  # the repository's own folder. No scope at all is ""


def covers_scope(listed: str, scope: str) -> bool:
    """An entry with no scope covers them all, and a test with none may be any of them."""
    return not listed or not scope or listed == scope


def scope_of(folder: Path, environ: Mapping[str, str]) -> str:
    """The place of `folder` within its repository, such as `services/api`. None is known outside one."""
    folder = folder.resolve()
    upwards = [folder, *folder.parents]
    if workspace := environ.get("GITHUB_WORKSPACE"):
        top = Path(workspace).resolve()
        if top in upwards:
            return _place(folder, upwards[: upwards.index(top) + 1]) or folder.relative_to(top).as_posix()
    return _place(folder, upwards)


def _place(folder: Path, upwards: list[Path]) -> str:
    # A submodule has a file called .git, and is a package of the clone around it. So has a worktree.
    clones = [parent for parent in upwards if (parent / ".git").is_dir()]
    linked = [parent for parent in reversed(upwards) if (parent / ".git").is_file()]
    return next((folder.relative_to(root).as_posix() for root in clones + linked), "")
