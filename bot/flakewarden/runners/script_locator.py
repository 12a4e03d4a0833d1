"""What the locators of JavaScript's runners share."""

import re

from flakewarden.runners.javascript import is_script
from flakewarden.runners.locator import Checkout, Locator, Sighting, from_checkout, paths_in_checkout

_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
_TEST_FRAME = re.compile(r"(?:[ (]|file://)((?:[A-Z]:)?[^\s():]{1,500}[._-](?:test|spec)\.[cm]?[jt]sx?):\d")
_NO_PATH_IN_PROJECT = re.compile(r"[/-]|[A-Z]:")


class ScriptLocator(Locator):
    runner: str

    def recognises(self, seen: Sighting) -> bool:
        return seen.runner == self.runner

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        return paths_in_checkout(_stated_file(seen), checkout.name)


def file_argument(seen: Sighting) -> list[str]:
    """The test's file as its runner takes it, or nothing."""
    path = from_checkout(_stated_file(seen), seen.folder)
    return [path] if path and not _NO_PATH_IN_PROJECT.match(path) else []


def _stated_file(seen: Sighting) -> str:
    if is_script(seen.test.suite) and seen.test.suite != seen.test.name:
        return seen.test.suite
    return seen.file or next(iter(_TEST_FRAME.findall(seen.failure)), "")


def literal(text: str) -> str:
    """As a pattern. JavaScript refuses some of Python's escapes."""
    return _SPECIAL.sub(r"\\\g<0>", text)
