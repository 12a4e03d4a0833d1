"""Whose a test is: by CODEOWNERS, and by the `# Owner(s): [...]` line that PyTorch's test files have."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property

from codeowners import CodeOwners

from flakewarden.context import ConnectedRepo
from flakewarden.decoding import as_text
from flakewarden.github.errors import BlockedError, GitHubError
from flakewarden.issues.repeat import sighting_of
from flakewarden.model.identity import TestId
from flakewarden.model.raw_issue import HOLD, MUTED, SKIPPED
from flakewarden.rules.verdicts import FixHints
from flakewarden.runners.locator import Checkout
from flakewarden.runners.registry import locator_of

_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # in GitHub's order
_OWNER_LINE = re.compile(r"^#\s*Owner\(s\):\s*\[(.*)\]", re.MULTILINE)
_MOST_FILES = 25  # looked up for one write


class OwnerFinder:
    """For one batch of writes. It reads each file once."""

    def __init__(self, repo: ConnectedRepo) -> None:
        self._repo = repo
        self._text = cache(self._read)

    def of(self, tests: Mapping[TestId, FixHints]) -> dict[TestId, list[str]]:
        """People, each with an "@", and labels. A test that is left out is for a later write to look up."""
        places, owners = {}, {}
        with _as_far_as_github_answers():
            places = {test: tuple(self._guesses(test, hints)) for test, hints in tests.items()}
            for place in list(dict.fromkeys(places.values()))[:_MOST_FILES]:
                owners[place] = self._owners_at(place)
        return {test: owners[place] for test, place in places.items() if place in owners}

    def _owners_at(self, guesses: tuple[str, ...]) -> list[str]:
        path = next((path for path in guesses if path.endswith(".go") or self._text(path) is not None), None)
        if path is None:
            return []
        owners = [name for kind, name in self._codeowners.of(path) if kind != "EMAIL"]
        if path.endswith(".py") and (line := _OWNER_LINE.search(self._text(path) or "")):
            owners += [label for _, label in re.findall(r"""(["'])(.+?)\1""", line[1])]
        # A test's file cannot give its issue a meaning.
        return [name for name in owners if name.lower() not in (SKIPPED, MUTED, HOLD)]

    def _guesses(self, test: TestId, hints: FixHints) -> list[str]:
        """Where in the repository the test may be, likeliest first."""
        seen = sighting_of(test, hints)
        locator = locator_of(seen)
        paths = locator.source_paths(seen, Checkout(self._repo.name.partition("/")[2], self._text))
        if folder := locator.folder_of(seen):  # Go's paths are whole already
            paths = [*(f"{folder}/{path}" for path in paths if not path.endswith(".go")), *paths]
        return paths

    def teams(self) -> list[str]:
        """All that CODEOWNERS names."""
        rules = []
        with _as_far_as_github_answers():
            rules = self._codeowners.paths
        return [name for _, _, owners, *_ in rules for kind, name in owners if kind == "TEAM"]

    @cached_property
    def _codeowners(self) -> CodeOwners:
        text = next((text for path in _CODEOWNERS if (text := self._text(path)) is not None), "")
        valid = []
        for line in text.splitlines():
            # GitHub drops comments and passes over a bad line. The library does neither.
            with suppress(ValueError, re.error):
                CodeOwners(rule := re.sub(r"\s#.*", "", line))
                valid.append(rule)
        return CodeOwners("\n".join(valid))

    def _read(self, path: str) -> str | None:
        # The path comes from a report and goes into a URL.
        if len(path) >= 500 or {"", ".", ".."} & set(path.split("/")):
            return None
        file = self._repo.remote.contents.file(path)
        return as_text(file.content) if file else None


@contextmanager
def _as_far_as_github_answers() -> Iterator[None]:
    """An issue with no owner is better than no issue."""
    try:
        yield
    except BlockedError:
        raise
    except GitHubError:
        pass
