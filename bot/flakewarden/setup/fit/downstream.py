"""Tells a downstream job, which runs another repository's tests, from one that runs our own."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from flakewarden.setup.fit.documents import Table, table

_CLONE = re.compile(r"git clone .*?(?P<url>\S*[:@]\S*/\S+)(?: (?P<path>[\w.][\w./-]*))?")
_CHANGE_OF_FOLDER = re.compile(r"\b(?:cd|pushd) [\"']?([^\s;&\"']*)")
_THIS_REPOSITORY = re.compile(r"github[._](repository\b|event)", re.IGNORECASE)


def is_in_another_repository(script: str, folder: str, steps: list[Table]) -> bool:
    """Of a script that starts in `folder`, in a job with those steps."""
    place = PurePosixPath(folder, *_CHANGE_OF_FOLDER.findall(script)[-1:])
    checkouts = {PurePosixPath(path): source for step in steps for path, source in _checkouts(step)}
    innermost = next((checkouts[path] for path in (place, *place.parents) if path in checkouts), "")
    return bool(innermost) and not _THIS_REPOSITORY.search(innermost)


def _checkouts(step: Table) -> Iterator[tuple[str, str]]:
    """Each folder that it fills, and the repository if it names one."""
    if "actions/checkout" in str(step.get("uses")):
        inputs = table(step.get("with"))
        yield str(inputs.get("path", "")), str(inputs.get("repository", ""))
    for clone in _CLONE.finditer(str(step.get("run", ""))):
        yield clone["path"] or PurePosixPath(clone["url"]).name.removesuffix(".git"), clone["url"]
