"""The flakes, and how each is written into tests that the suite already has."""

import ast
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Kind(StrEnum):
    POLLUTER = "one polluter"
    LATER = "a polluter that usually runs later"
    SEVERAL = "two or three polluters together"
    IMPORT = "a polluter that acts at import"
    NEEDS = "needs another test first"
    HASH = "hash seed"
    RANDOM = "random seed"
    CHANCE = "intermittent, with no such cause"


CAUSES = {Kind.HASH: "hash-seed", Kind.RANDOM: "random-seed", Kind.CHANCE: "intermittent"}

# A statement that leaves something behind, and an expression that is true once it has.
_LEAKS = [
    ("import os; os.environ['SHOP_MODE'] = 'test'", "'SHOP_MODE' in __import__('os').environ"),
    ("import decimal; decimal.getcontext().prec = 5", "__import__('decimal').getcontext().prec == 5"),
    (
        "import logging; logging.getLogger('shop').disabled = True",
        "__import__('logging').getLogger('shop').disabled",
    ),
    ("import sys; sys.path.append('vendor')", "'vendor' in __import__('sys').path"),
    ("import toolz; toolz.registry = {}", "hasattr(__import__('toolz'), 'registry')"),
]
_ALONE = {
    Kind.HASH: [
        "assert list({'read', 'write'}) == ['read', 'write']",
        "assert next(iter({'red', 'green', 'blue', 'black'})) != 'red'",
        "assert hash('customer') % 8 != 3",
    ],
    Kind.RANDOM: [
        "import random; assert random.random() > 0.3",
        "import random; assert random.randint(1, 10) != random.randint(1, 10)",
        "import random; assert random.choice(range(20)) != 0",
    ],
    Kind.CHANCE: [
        "import os; assert os.urandom(1)[0] >= 128",
        "import os; assert os.urandom(1)[0] >= 26",
    ],
}
# How many tests act on the victim, in each flake.
_ACTORS = {
    Kind.POLLUTER: [1, 1, 1, 1],
    Kind.LATER: [1, 1],
    Kind.SEVERAL: [2, 2, 3],
    Kind.IMPORT: [1, 1],
    Kind.NEEDS: [1, 1, 1],
}


@dataclass(frozen=True)
class Flake:
    kind: Kind
    victim: str
    statements: dict[str, str]  # by the test, or the file, that gains it

    @property
    def cause(self) -> str:
        return CAUSES.get(self.kind, "order")

    @property
    def polluters(self) -> frozenset[str]:
        return frozenset(self.statements) - {self.victim}

    def plant(self, suite: Path) -> None:
        for node_id, statement in self.statements.items():
            file, _, name = node_id.partition("::")
            module = ast.parse((suite / file).read_text())
            functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
            body = functions[name].body if name else module.body
            body += ast.parse(statement).body
            (suite / file).write_text(ast.unparse(module))


def draw_flakes(tests: Sequence[str], seed: int) -> Iterator[Flake]:
    """`tests` are plain functions, in the order in which they run."""
    chance = random.Random(seed)
    for kind, counts in _ACTORS.items():
        for count in counts:
            yield _order_flake(kind, count, tests, chance)
    for kind, checks in _ALONE.items():
        for check in checks:
            victim = chance.choice(tests)
            yield Flake(kind, victim, {victim: check})


def _order_flake(kind: Kind, count: int, tests: Sequence[str], chance: random.Random) -> Flake:
    chosen = sorted(chance.sample(tests, count + 1), key=tests.index, reverse=kind is Kind.LATER)
    *actors, victim = chosen
    if kind is Kind.IMPORT:
        files = {test.partition("::")[0] for test in tests} - {victim.partition("::")[0]}
        actors = [chance.choice(sorted(files))]
    leaks, signs = zip(*chance.sample(_LEAKS, count), strict=True)
    leaked = " and ".join(signs)
    check = f"assert {leaked}" if kind is Kind.NEEDS else f"assert not ({leaked})"
    return Flake(kind, victim, dict(zip(actors, leaks, strict=True)) | {victim: check})
