"""Which issues a pull request closes: `Fixes #12`, in any of GitHub's closing words."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from flakewarden_shared.markdown import prose
from flakewarden_shared.matching import stem_of

_CLOSING = re.compile(
    r"""
    \b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)
    (?: (?P<named>[\w.-]+/[\w.-]+)?\#
      | GH-
      | https?://[^/\s]+/(?P<linked>[\w.-]+/[\w.-]+)/issues/
    )(?P<number>[0-9]{1,10})\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MAX_WORDING = 4000


class Fixes(NamedTuple):
    """What a pull request says that it fixes."""

    issues: frozenset[int] = frozenset()
    wording: str = ""  # its title, and the lines with a closing word

    def named(self, names: Collection[str]) -> set[str]:
        return {name for name in names if _is_named(name, self.wording)}

    def among(self, issue: int | None, names: Collection[str]) -> set[str]:
        """Of all the tests in one issue: those that it names or, if it names none, every one."""
        return (self.named(names) or set(names)) if issue in self.issues else set()


NO_FIXES = Fixes()


def read_fixes(title: str, body: str, repository: str) -> Fixes:
    issues = frozenset(
        int(reference["number"])
        for paragraph in (*prose(title), *prose(body))
        for reference in _CLOSING.finditer(paragraph)
        if (reference["named"] or reference["linked"] or repository).lower() == repository.lower()
    )
    # Not the whole body, which may well say that another test still flakes.
    wording = "\n".join([title, *filter(_CLOSING.search, body.splitlines())])
    return Fixes(issues, wording[:_MAX_WORDING]) if issues else NO_FIXES


def _is_named(name: str, text: str) -> bool:
    """In full, or by its stem with no other parameters after it."""
    spellings = rf"{re.escape(name)}|{re.escape(stem_of(name))}(?!\[)"
    return bool(re.search(rf"(?<!\w)(?:{spellings})(?!\w)", text))
