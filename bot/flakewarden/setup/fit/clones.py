"""Tells a downstream job, which runs another repository's tests, from one that runs our own."""

import re

_CLONE = re.compile(r"git[\W_]{1,4}clone\b([^\n;&]*)")
_CHANGE_OF_FOLDER = re.compile(r"\b(?:cd|chdir|pushd)\b([^\n;&]*)")
_THIS_REPOSITORY = re.compile(r"github[._](repository\b|event)", re.IGNORECASE)
_LAST_NAME = re.compile(r"(\w[\w.-]*?)(?:\.git)?(?![\w./-])")  # of a URL or a path


def ends_in_clone(script: str, *, after: str = "") -> bool:
    """Whether the last folder that a script enters was cloned by it, or by the scripts that it runs after."""
    clones = [clone for clone in _CLONE.findall(f"{after}\n{script}") if not _THIS_REPOSITORY.search(clone)]
    cloned = {name for clone in clones for name in _LAST_NAME.findall(clone)}
    entered = "".join(_CHANGE_OF_FOLDER.findall(script)[-1:])
    return not cloned.isdisjoint(re.findall(r"[\w.-]+", entered))
