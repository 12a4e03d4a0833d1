"""Cuts a long list down to the few entries that have an effect."""

from __future__ import annotations

from collections.abc import Callable, Sequence


def narrow(entries: Sequence[str], has_effect: Callable[[tuple[str, ...]], bool]) -> tuple[str, ...]:
    """All of `entries` have the effect. So does the answer, in their order, with none to spare."""

    def suffices(chosen: Sequence[str]) -> bool:
        wanted = set(chosen)
        return has_effect(tuple(entry for entry in entries if entry in wanted))

    def needed(part: list[str], given: list[str]) -> list[str]:
        if len(part) <= 1:
            return part
        early, late = part[: len(part) // 2], part[len(part) // 2 :]
        for half in (late, early):  # a polluter is mostly near its victim
            if suffices(given + half):
                return needed(half, given)
        from_early = needed(early, given + late)
        return from_early + needed(late, given + from_early)

    if suffices([]):
        return ()
    found = needed(list(entries), [])
    # An entry may have been needed only to undo one that is gone now.
    while spare := next((one for one in found if suffices([other for other in found if other != one])), None):
        found.remove(spare)
    return tuple(found)
