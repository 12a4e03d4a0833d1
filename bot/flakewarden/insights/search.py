"""Finds tests by any words of their names, and listed ones by owner, platform and issue too."""

import re
from collections.abc import Iterable
from itertools import islice

from flakewarden.context import StoredRepo
from flakewarden.insights.overview import Overview
from flakewarden.model.identity import Key, TestId
from flakewarden.model.issues import Issue
from flakewarden.model.platforms import Platforms, covers
from flakewarden.rules.namesakes import distinct_tests
from flakewarden.rules.verdicts import Verdict
from flakewarden_shared.matching import covers_scope

MAX_LENGTH = 500
MOST_FOUND = 2000

# What runners print around the name of a test that failed.
_PASTED = (
    re.compile(r"(?:^|\s)(?P<test>\S+\.py::[^\s\[]+(?:\[.*?\](?=\s|$))?)"),
    re.compile(r"--- FAIL: (?P<test>\S+)"),
    re.compile(r"^test (?P<test>\S+) \.\.\. FAILED"),
    re.compile(r"^(?:FAIL|ERROR): (?P<test>\S+ \(.+?)(?:\.test\w*)?\)"),
    re.compile(r"^(?:FAILED|FAIL|ERROR|[●✕✘])\s+(?:\[.*?\]\s+)?(?P<test>.+?)(?: - .*| \(\d+ ?ms\))?$"),
    re.compile(r"^(?P<test>.+?)(?:\(\))? FAILED$"),
)
_FILE_ENDING = re.compile(r"\.py\b(?::\d+:?)?")
_BETWEEN_WORDS = re.compile(r"::|\s[>\u203a]\s|(?<!\S)(?:\./|\()")


class Search:
    def __init__(self, text: str, platforms: Platforms) -> None:
        self.text, self._platforms = text.strip()[:MAX_LENGTH], platforms
        pasted = next(filter(None, (pattern.search(self.text) for pattern in _PASTED)), None)
        asked = TestId.parse(self.text)
        self._scope = asked.scope
        self._words = set(_plain(pasted["test"] if pasted else " ".join(asked[:2])).split())

    def finds(self, test: TestId, issue: Issue | None = None) -> bool:
        entry = issue.entry(test) if issue else None
        words = self._words_left(entry.platforms if entry else ())
        if issue:
            words -= {f"#{issue.number}"}
        return self._holds(test, words, *(issue.owners_of(test) if issue else ()))

    def finds_failing(self, verdict: Verdict) -> bool:
        failed_on = [rate.platform for rate in verdict.rates if rate.failed]
        words = {word for word in self._words if self._platforms.named(word) not in failed_on}
        return self._holds(verdict.test, words, *verdict.owners)

    def others(self, repo: StoredRepo, overview: Overview) -> list[Key]:
        """The first stored tests that it finds, but for those that the overview lists."""
        if not self._words:
            return []
        verdicts = [*(it.verdict for it in overview.disabled), *overview.suspects, *overview.broken]
        listed = {verdict.test for verdict in (*verdicts, *overview.failing)}
        near = repo.store.tests_holding(re.findall("[a-z0-9_]+", " ".join(self._words)))
        found = list(islice((test for test in near if self._holds(test, self._words)), MOST_FOUND))
        return [test for test in distinct_tests(found) if test not in listed]

    def _words_left(self, disabled_on: tuple[str, ...]) -> set[str]:
        """All but those that name a platform on which the test is disabled."""
        named = {word: self._platforms.named(word) for word in self._words}
        return {word for word, name in named.items() if not (name and covers(disabled_on, [name]))}

    def _holds(self, test: Key, words: Iterable[str], *more: str) -> bool:
        text = _plain(" ".join([f"{test[0]}.{test[1]}", *test[2:], *more]))
        return all(word in text for word in words) and covers_scope(self._scope, "".join(test[2:]))


def _plain(text: str) -> str:
    """So that a path, a node id and a dotted suite read alike."""
    text = _FILE_ENDING.sub("", text.lower().replace("\\", "/"))
    return _BETWEEN_WORDS.sub(" ", text).replace("/", ".")
