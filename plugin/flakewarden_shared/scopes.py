"""What tells a test from its namesakes: the package that it is run in, or a runner's project or target."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from flakewarden_shared.matching import SCOPE_JOINT

PROPERTY = "flakewarden.scope"
ROOT = "."  # the repository's own folder. No scope at all is ""


def nested(folder: str, project: str) -> str:
    """The scope of a runner's project, such as `web:chromium`. Either part may be unknown."""
    if not project or folder in ("", ROOT):
        return project or folder
    return f"{folder}{SCOPE_JOINT}{project}"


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
