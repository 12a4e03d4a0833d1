"""Finds tests by any words of their names, and disabled ones by owner, platform and issue too."""

from flakewarden.context import StoredRepo
from flakewarden.insights.overview import Overview
from flakewarden.model.identity import Key, TestId
from flakewarden.model.issues import Issue
from flakewarden.rules.namesakes import distinct_tests
from flakewarden_shared.matching import covers_scope

MAX_LENGTH = 500


class Search:
    def __init__(self, text: str) -> None:
        self.text = text.strip()[:MAX_LENGTH]
        # So that a pasted node id or `name (suite)` finds its test.
        self._words = set(" ".join(TestId.parse(self.text)).lower().split())

    def finds(self, test: TestId, issue: Issue | None = None) -> bool:
        parts, words = list(test), self._words
        if issue:
            entry = issue.entry(test)
            parts += [*issue.marker.owners, *(entry.platforms if entry else ())]
            words = words - {f"#{issue.number}"}
        text = " ".join(parts).lower()
        return all(word in text for word in words)

    def others(self, repo: StoredRepo, overview: Overview) -> list[Key]:
        """The stored tests that it finds, but for those that the overview lists."""
        if not self._words:
            return []
        asked = TestId.parse(self.text)
        words = self._words - set(asked.scope.lower().split())
        texts = ((test, f"{test[0]} {test[1]}".lower()) for test in repo.store.tests())
        found = [test for test, text in texts if all(map(text.__contains__, words))]
        found = [test for test in distinct_tests(found) if covers_scope(asked.scope, "".join(test[2:]))]
        listed = {
            it.test
            for it in [*(it.verdict for it in overview.disabled), *overview.suspects, *overview.broken]
        }
        return [test for test in found if test not in listed]
