"""Disabling and enabling by hand, from what a person typed."""

from collections.abc import Sequence
from datetime import datetime

from flakewarden.errors import ConfigError
from flakewarden.queries import one_test
from flakewarden.reconcile import by_hand
from flakewarden.triage import by_hand as rules
from flakewarden.triage.drafts import Draft
from flakewarden.triage.ledger import Entry, Issue, State
from flakewarden.workspace import Online
from flakewarden.writer import Applied


def disable(
    space: Online,
    text: str,
    platforms: Sequence[str],
    *,
    mute: bool = False,
    reason: str = "",
    hold: bool = False,
) -> list[Applied]:
    named, state = _platforms(space, platforms), State.MUTED if mute else State.SKIPPED

    def change(issues: Sequence[Issue], now: datetime) -> list[Draft]:
        test = space.policy.tests.listed_as(one_test(space, issues, text))
        return rules.disable(issues, Entry.on(test, named), state, now, reason=reason, hold=hold)

    return by_hand(space, change)


def enable(space: Online, text: str, platforms: Sequence[str]) -> list[Applied]:
    named = _platforms(space, platforms)

    def change(issues: Sequence[Issue], now: datetime) -> list[Draft]:
        return rules.enable(issues, one_test(space, issues, text), named, space.policy, now)

    return by_hand(space, change)


def _platforms(space: Online, typed: Sequence[str]) -> tuple[str, ...]:
    if space.policy_error:
        raise space.policy_error
    platforms, words = space.policy.platforms, [word.strip() for text in typed for word in text.split(",")]
    if wrong := [word for word in words if not platforms.named(word)]:
        raise ConfigError(platforms.complaint(wrong[0]))
    return platforms.meant_by(words)
