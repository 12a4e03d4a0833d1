"""Finds tests by any words of their names, and listed ones by owner, platform and issue too."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, starmap

from flakewarden.context import StoredRepo
from flakewarden.insights.overview import Overview
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.platforms import Platforms, covers
from flakewarden.rules.job_flakes import JobFlake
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
        self.is_cut_short = False  # `lists` left out some of the others
        self._scope = asked.scope
        self._words = set(_plain(pasted["test"] if pasted else f"{asked.suite} {asked.name}").split())

    def lists(self, repo: StoredRepo, overview: Overview) -> dict[str, Sequence[object]]:
        """What it finds in each of the overview's lists, and in "others" the rest."""
        return {
            "disabled": [each for each in overview.disabled if self.finds(each.verdict.test, each.issue)],
            "suspects": [verdict for verdict in overview.suspects if self._finds_enabled(verdict)],
            "broken": [verdict for verdict in overview.broken if self._finds_enabled(verdict)],
            "failing": [verdict for verdict in overview.failing if self._finds_enabled(verdict)],
            "jobs": [issue for issue in overview.issues.values() if self._finds_job(issue)],
            "job_flakes": [flake for flake in overview.job_flakes.worst if self._finds_job_flake(flake)],
            "others": self._others(repo, overview),
        }

    def finds(self, test: TestId, issue: Issue | None = None) -> bool:
        entry = issue.entry(test) if issue else None
        words = self._words_left(entry.platforms if entry else ())
        if issue:
            words -= {f"#{issue.number}"}
        return self._holds(test, words, *(issue.owners_of(test) if issue else ()))

    def _finds_enabled(self, verdict: Verdict) -> bool:
        failed_on = [rate.platform for rate in verdict.rates if rate.failed]
        words = {word for word in self._words if self._platforms.named(word) not in failed_on}
        return self._holds(verdict.test, words, *verdict.owners)

    def _finds_job(self, issue: Issue) -> bool:
        return issue.is_open and issue.job is not None and self.finds(TestId("", issue.job.name), issue)

    def _finds_job_flake(self, flake: JobFlake) -> bool:
        return self.finds(TestId(" ".join(flake.job_names), flake.step))

    def _others(self, repo: StoredRepo, overview: Overview) -> list[TestId]:
        """The first stored tests that it finds, but for those that the overview lists."""
        if not self._words:
            return []
        listed = {disabled.verdict.test for disabled in overview.disabled}
        listed |= {verdict.test for verdict in (*overview.suspects, *overview.broken, *overview.failing)}
        near = starmap(TestId, repo.store.tests_holding(re.findall("[a-z0-9_]+", " ".join(self._words))))
        found = list(islice((test for test in near if self._holds(test, self._words)), MOST_FOUND))
        self.is_cut_short = len(found) == MOST_FOUND
        return [TestId(*test) for test in distinct_tests(found) if test not in listed]

    def _words_left(self, disabled_on: tuple[str, ...]) -> set[str]:
        """All but those that name a platform on which the test is disabled."""
        named = {word: self._platforms.named(word) for word in self._words}
        return {word for word, name in named.items() if not (name and covers(disabled_on, [name]))}

    def _holds(self, test: TestId, words: Iterable[str], *more: str) -> bool:
        text = _plain(" ".join([f"{test.suite}.{test.name}", test.scope, *more]))
        return all(word in text for word in words) and covers_scope(self._scope, test.scope)


def _plain(text: str) -> str:
    """So that a path, a node id and a dotted suite read alike."""
    text = _FILE_ENDING.sub("", text.lower().replace("\\", "/"))
    return _BETWEEN_WORDS.sub(" ", text).replace("/", ".")
