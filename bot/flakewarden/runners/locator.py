"""Where a test's source is, and how to repeat it."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from flakewarden.model.identity import TestId
from flakewarden_shared.matching import SCOPE_JOINT

REPEATS = 50

_FRAME = re.compile(r'\.(py|go|java|kt|scala|groovy|[cm]?[jt]sx?|rb|rs|cs|php|swift)(?::|", )(?:line )?\d')
_CHECKOUT = re.compile(r"/github/workspace/|(?:[A-Z]:/a|.{0,200}?/(?:_?work|__w))/([^/]+)/\1/")
_EXTENSION = re.compile(r"\.(\w+)$")


@dataclass(frozen=True)
class Sighting:
    """What reports have said of a test."""

    test: TestId
    file: str = ""
    node_id: str = ""
    failure: str = ""  # with its trace
    runner: str = ""  # by name, if its report told

    @property
    def folder(self) -> str:
        """The part of its scope that may be a folder of the repository. Bazel's targets are none."""
        folder = self.test.scope.partition(SCOPE_JOINT)[0]
        return "" if folder == "." or folder.startswith(("/", "@", "-")) else folder

    def may_be_in(self, *extensions: str) -> bool:
        """False if its file, or else every frame of its trace, is in another language."""
        seen = _EXTENSION.findall(self.file) or _FRAME.findall(self.failure)
        return not seen or any(extension in extensions for extension in seen)


@dataclass(frozen=True)
class Checkout:
    """The repository in which a test is looked for."""

    name: str  # without its owner
    read: Callable[[str], str | None]  # the text of a file, if there is one


class Locator:
    """Knows only what the report states. A runner overrides what it can work out."""

    def recognises(self, seen: Sighting) -> bool:
        """Say yes only if sure: no command is better than another runner's."""
        return False

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        """Where in the repository the test may be, likeliest first."""
        suite = seen.test.suite
        return paths_in_checkout(seen.file or (suite if "/" in suite else ""), checkout.name)

    def folder_of(self, seen: Sighting) -> str:
        """Where in the repository its runner was started, unless that is the top."""
        return seen.folder

    def repeat_command(self, seen: Sighting) -> str:
        """A shell command for that folder, which repeats the test until it fails, or nothing."""
        return ""


def paths_in_checkout(stated: str, repo_name: str) -> list[str]:
    # Actions checks out into …/name/name/, and some harnesses report from inside their test folder.
    path = stated.replace("\\", "/").rpartition(f"/{repo_name}/{repo_name}/")[2].removeprefix("./")
    return [path, f"test/{path}", f"tests/{path}"] if _EXTENSION.search(path) else []


def from_checkout(path: str, folder: str = "") -> str:
    """A path on a machine of GitHub Actions, from `folder` of the repository. Any other stays whole."""
    path = path.replace("\\", "/")
    checkout = _CHECKOUT.match(path)
    return path[checkout.end() :].removeprefix(f"{folder}/") if checkout else path


def shell_loop(command: list[str]) -> str:
    return f"for i in $(seq {REPEATS}); do {shlex.join(command)} || break; done"
