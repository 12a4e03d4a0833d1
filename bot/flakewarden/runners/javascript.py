"""What JavaScript's runners share."""

import re

from flakewarden.model.identity import TestId
from flakewarden_shared.matching import is_script as is_script

_PATH = re.compile(r"(\S*|/.*|[A-Z]:\\.*|.*/.*\.(test|spec))\.[cm]?[jt]sx?", re.DOTALL)
_LIBRARY = re.compile(r"(?!Test|Spec)[A-Z][a-z0-9]*\.js")  # a title such as Node.js
_TEST_FILE = re.compile(r"[._-](test|spec)\.\w+$|__tests__[/\\]")


def may_name_a_file(name: str) -> bool:
    return bool(_PATH.fullmatch(name)) and not _LIBRARY.fullmatch(name)


def names_its_file(test: TestId) -> bool:
    """As the entry for a file that failed to load does. A title such as `app.js` does not."""
    return may_name_a_file(test.name) and (test.name == test.suite or bool(_TEST_FILE.search(test.name)))
