"""Which of the tests that are due at once share an issue."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from flakewarden.model.identity import TestId
from flakewarden.rules.causes import cause_of
from flakewarden.rules.verdicts import Verdict

# An issue holds each name in its text and in its marker, within GitHub's 65,536 characters.
MAX_NAME_BYTES = 16_000
MAX_GROUP = 100


def fit(tests: Iterable[TestId]) -> bool:
    """Whether one issue can hold them."""
    sizes = [len(str(test).encode(errors="replace")) for test in tests]
    return len(sizes) <= MAX_GROUP and sum(sizes) <= MAX_NAME_BYTES


def grouped(due: Sequence[Verdict], group_at: int) -> Iterator[list[Verdict]]:
    """Many from one suite go together, and so do any that flaked in one run for one cause."""
    in_suite = Counter(verdict.test.suite for verdict in due)
    leaders = list(range(len(due)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[Hashable, int] = {}
    for index, verdict in enumerate(due):
        cause, suite = cause_of(verdict), verdict.test.suite
        bonds: list[Hashable] = [(cause, flake.job.run.id) for flake in verdict.flakes if cause]
        for bond in bonds + [suite] * (in_suite[suite] >= group_at):
            leaders[leader(index)] = leader(first_with.setdefault(bond, index))

    groups: dict[int, list[Verdict]] = {}
    for index, verdict in enumerate(due):
        groups.setdefault(leader(index), []).append(verdict)
    for members in groups.values():
        yield from _split(members)


def shared_cause(members: Iterable[Verdict]) -> str:
    causes = set(map(cause_of, members))
    return causes.pop() if len(causes) == 1 else ""


def _split(members: list[Verdict]) -> Iterator[list[Verdict]]:
    part: list[Verdict] = []
    for member in members:
        if part and not fit(verdict.test for verdict in (*part, member)):
            yield part
            part = []
        part.append(member)
    yield part
