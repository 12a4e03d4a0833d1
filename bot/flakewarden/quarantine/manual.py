"""Disabling and enabling by hand, from what a person typed."""

from collections.abc import Callable, Sequence
from datetime import datetime

from flakewarden.context import ConnectedRepo
from flakewarden.errors import ConfigError
from flakewarden.model.issues import Entry, Issue, State
from flakewarden.quarantine import issue_cache, writer
from flakewarden.quarantine.deciding import gather
from flakewarden.quarantine.queries import one_test
from flakewarden.quarantine.writer import Applied
from flakewarden.rules import by_hand as rules
from flakewarden.rules.decide import settle
from flakewarden.rules.edits import IssueEdit


def disable(
    repo: ConnectedRepo,
    text: str,
    platforms: Sequence[str],
    *,
    mute: bool = False,
    reason: str = "",
    hold: bool = False,
) -> list[Applied]:
    named, state = _platforms(repo, platforms), State.MUTED if mute else State.SKIPPED

    def change(issues: Sequence[Issue], now: datetime) -> list[IssueEdit]:
        test = repo.policy.tests.listed_as(one_test(repo, issues, text))
        return rules.disable(issues, Entry.on(test, named), state, now, reason=reason, hold=hold)

    return _apply(repo, change)


def enable(repo: ConnectedRepo, text: str, platforms: Sequence[str]) -> list[Applied]:
    named = _platforms(repo, platforms)

    def change(issues: Sequence[Issue], now: datetime) -> list[IssueEdit]:
        return rules.enable(issues, one_test(repo, issues, text), named, repo.policy, now)

    return _apply(repo, change)


def _platforms(repo: ConnectedRepo, typed: Sequence[str]) -> tuple[str, ...]:
    if repo.policy_error:
        raise repo.policy_error
    platforms, words = repo.policy.platforms, [word.strip() for text in typed for word in text.split(",")]
    if wrong := [word for word in words if not platforms.named(word)]:
        raise ConfigError(platforms.complaint(wrong[0]))
    return platforms.meant_by(words)


def _apply(
    repo: ConnectedRepo, change: Callable[[Sequence[Issue], datetime], list[IssueEdit]]
) -> list[Applied]:
    with repo.store.writer_lock():
        known, now = issue_cache.refresh(repo), repo.clock()
        edits = change(known.issues, now)
        evidence = gather(repo, [edit.issue for edit in edits], now, failing=False)
        return writer.apply(repo, settle(edits, evidence, repo.policy, now), known.raw)
