"""Questions about a repository. Verdicts are `decide`'s own, so an answer cannot disagree with a sync."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from flakewarden.context import LOCAL_REPOSITORY, ConnectedRepo, StoredRepo, Warden
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.issues.disabled_list import disabled_list
from flakewarden.issues.list_format import Format
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import decide_for, gather
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.rules.decide import decide
from flakewarden.rules.job_flakes import JobFlake
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.report_names import ReportNames
from flakewarden.rules.verdicts import Action, Decision, Status, Verdict
from flakewarden_shared.matching import covers_scope


@contextmanager
def look_at(warden: Warden, name: str) -> Iterator[tuple[StoredRepo, KnownIssues]]:
    """With a token, the issues are read afresh. Without one, they are as the last sync left them."""
    if not warden.credentials.are_set or name == LOCAL_REPOSITORY:
        repo = warden.stored(name)
        yield repo, issue_cache.cached_issues(repo)
        return
    with warden.connected(name) as connected:
        yield connected, fresh_issues(connected)


def fresh_issues(repo: ConnectedRepo, *, thorough: bool = False) -> KnownIssues:
    with repo.store.writer_lock():  # the copy of the issues has one writer too
        return issue_cache.refresh(repo, thorough=thorough)


def export(repo: StoredRepo, known: KnownIssues, form: Format = Format.FLAKEWARDEN) -> dict[str, Any]:
    return disabled_list(repo.name, known.issues, repo.policy.platforms, repo.clock(), form)


def worst(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.flakes or verdict.status is Status.BROKEN]


def flaky(repo: StoredRepo, issues: Sequence[Issue]) -> tuple[list[Verdict], list[JobFlake]]:
    """The tests that flake or are broken, and the job flakes, each worst first."""
    now = repo.clock()
    evidence = gather(repo, issues, now)
    verdicts = decide(evidence, issues, repo.policy, now).verdicts
    return worst(verdicts), Knowledge(evidence, verdicts, issues, repo.policy, now).job_flakes.worst


def why(repo: StoredRepo, issues: Sequence[Issue], text: str) -> Decision:
    """The verdicts on the tests that `text` names, and the actions that they wait for."""
    tests = find_tests(repo, issues, text)
    if not tests:
        raise FlakewardenError(f"No stored report or open issue has the test {text}. {hint(repo, text)}")
    decision, covers = decide_for(repo, issues, tests), repo.policy.tests.matching.covers

    scope = TestId.parse(text).scope
    targets = {
        entry.test: issue.target_among(entry.test, tests, repo.policy.tests.matching)
        for issue in issues
        if issue.is_open
        for entry in issue.entries
    }

    def is_asked(listed: TestId) -> bool:
        target = targets.get(listed, listed)
        return covers_scope(target.scope, scope) and any(covers(target, test) for test in tests)

    def changes_it(action: Action) -> bool:
        return any(change.test and is_asked(change.test) for change in action.changes)

    verdicts = (verdict for verdict in decision.verdicts if is_asked(verdict.test))
    return Decision(tuple(filter(changes_it, decision.actions)), tuple(verdicts))


def find_tests(repo: StoredRepo, issues: Sequence[Issue], text: str) -> list[TestId]:
    """The known tests that a person may mean. A bare name means that name in any suite."""
    asked, literal = TestId.parse(text).without_secrets(), text.strip()
    matching = repo.policy.tests.matching
    candidates = [
        *repo.store.tests_starting_with(asked.name, literal),
        *(entry.test for issue in issues if issue.is_open for entry in issue.entries),
    ]
    near = [TestId(*test) for test in candidates if test[1].startswith(asked.name) or test[1] == literal]
    found = {
        test
        for test in near
        if matching.covers(TestId(asked.suite or test.suite, asked.name, asked.scope), test)
    }
    return sorted(found or {test for test in near if test.name == literal})


def one_test(repo: StoredRepo, issues: Sequence[Issue], text: str) -> TestId:
    """The test to write in an issue. It needs a suite, which a bare name gets from what is stored."""
    asked, found = TestId.parse(text).without_secrets(), find_tests(repo, issues, text)
    names = ReportNames(
        gather(repo, issues, repo.clock(), also=found, failing=False), repo.policy.tests.matching
    )

    def listed_suite(test: TestId) -> str:
        """A log and a report may spell it differently. An issue's spelling wins, and then a report's."""
        spelt = names.of_logged(test) if found else test
        listing = (
            entry.test.suite
            for issue in sorted(issues, key=lambda issue: not issue.is_open)
            for entry in issue.entries
            if issue.is_from_log(entry.test) and names.covered(issue, entry, [spelt])
        )
        return next(listing, spelt.suite)

    if asked.suite and asked.name:
        return TestId(listed_suite(asked), asked.name, asked.scope)
    suites = sorted(set(map(listed_suite, found)))
    if len(suites) == 1:
        return TestId(suites[0], asked.name, asked.scope)
    cause = f"is in several suites ({', '.join(suites[:5])})" if suites else "is in no stored report"
    raise ConfigError(f'The test "{text}" {cause}. Write "name (suite)" or a pytest node id.')


def hint(repo: StoredRepo, text: str) -> str:
    name = TestId.parse(text).without_secrets().name
    # difflib is slow, so it sees only names of about the right length.
    near = {test[1]: test for test in repo.store.tests() if abs(len(test[1]) - len(name)) <= 2}
    nearest = get_close_matches(name, list(near)[:20_000], n=1, cutoff=0.8)
    return f"Did you mean {TestId(*near[nearest[0]])}?" if nearest else "Check the name, or sync first."
