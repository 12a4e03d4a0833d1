"""Which of the tests that are due at once share an issue."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from flakewarden.model.identity import TestId
from flakewarden.rules.causes import telling_words, wording_of
from flakewarden.rules.verdicts import Verdict

# An issue holds each name in its text and in its marker, within GitHub's 65,536 characters.
MAX_NAME_BYTES = 16_000
MAX_GROUP = 100
_LEAST_WORDS = 2  # of a cause


def fit(tests: Iterable[TestId]) -> bool:
    """Whether one issue can hold them."""
    sizes = list(map(_size_of, tests))
    return len(sizes) <= MAX_GROUP and sum(sizes) <= MAX_NAME_BYTES


def cause_of(verdict: Verdict) -> str:
    """What a test's flakes most often say, or nothing if any failure could say that."""
    return _as_cause(_usual_wording(verdict))


def grouped(due: Sequence[Verdict], group_at: int) -> Iterator[list[Verdict]]:
    """Many of one suite that fail alike go together, and so do any that flaked in one run for one cause."""
    kinds = [(verdict.test.suite, _usual_wording(verdict)) for verdict in due]
    functions = defaultdict(set)
    for verdict, kind in zip(due, kinds, strict=True):
        functions[kind].add(_function_of(verdict))

    def bonds_of(verdict: Verdict, kind: tuple[str, str]) -> Iterator[Hashable]:
        if cause := _as_cause(kind[1]):
            yield from ((cause, flake.job.run.id) for flake in verdict.flakes)
        if len(functions[kind]) >= group_at:
            yield kind

    for indices in _connected(list(map(bonds_of, due, kinds))):
        members = [due[index] for index in indices]
        if len(set(map(_function_of, members))) > 1:
            yield from _split(members)
        else:
            yield from ([member] for member in members)


def _connected(bonds: Sequence[Iterable[Hashable]]) -> Iterable[list[int]]:
    """The indices of the items that a chain of shared bonds joins, by union-find."""
    leaders = list(range(len(bonds)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[Hashable, int] = {}
    for index, own in enumerate(bonds):
        for bond in own:
            leaders[leader(index)] = leader(first_with.setdefault(bond, index))
    groups = defaultdict(list)
    for index in range(len(bonds)):
        groups[leader(index)].append(index)
    return groups.values()


def shared_cause(members: Iterable[Verdict]) -> str:
    causes = set(map(cause_of, members))
    return causes.pop() if len(causes) == 1 else ""


def _as_cause(wording: str) -> str:
    return wording if telling_words(wording) >= _LEAST_WORDS else ""


def _usual_wording(verdict: Verdict) -> str:
    messages = (flake.result.message for flake in verdict.flakes if flake.result.message)
    wordings = Counter(wording_of(verdict.test, message) for message in messages)
    return max(sorted(wordings), key=wordings.__getitem__, default="")


def _function_of(verdict: Verdict) -> tuple[str, str, str]:
    """One test's parameters are one test."""
    test = verdict.test
    return test.scope, test.suite, test.name.partition("[")[0]


def _split(members: list[Verdict]) -> Iterator[list[Verdict]]:
    """Into parts that `fit`."""
    part: list[Verdict] = []
    size = 0
    for member in members:
        size += _size_of(member.test)
        if part and (len(part) == MAX_GROUP or size > MAX_NAME_BYTES):
            yield part
            part, size = [], _size_of(member.test)
        part.append(member)
    yield part


def _size_of(test: TestId) -> int:
    return len(str(test).encode(errors="replace"))
