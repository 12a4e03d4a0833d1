"""What a test is called."""

import re
from collections.abc import Callable
from typing import Self

from flakewarden_shared.redaction import cut_from_name

Key = tuple[str, ...]  # a `TestId` as a plain tuple

_IN_SCOPE = re.compile(r"(?P<test>.*\)) in scope (?P<scope>\S.*)")


class TestId(Key):
    """Equal to the plain tuple `(suite, name)` or `(suite, name, scope)`, so hot paths need not build one."""

    __slots__ = ()

    def __new__(cls, suite: str, name: str, scope: str = "") -> Self:
        return super().__new__(cls, (suite, name, scope) if scope else (suite, name))

    def __getnewargs__(self) -> Key:
        return tuple(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, schema_of: Callable[[object], object]) -> object:
        return schema_of(Key)

    @property
    def suite(self) -> str:
        return self[0]

    @property
    def name(self) -> str:
        return self[1]

    @property
    def scope(self) -> str:
        """What tells it from its namesakes, if anything does."""
        return self[2] if len(self) > 2 else ""

    def within(self, scope: str) -> "TestId":
        return TestId(self.suite, self.name, scope)

    def without_secrets(self) -> "TestId":
        """As it is stored, shown and listed. It still covers the test."""
        return TestId(cut_from_name(self.suite), cut_from_name(self.name), self.scope)

    def as_fields(self) -> dict[str, str]:
        return dict(zip(("suite", "name", "scope"), self, strict=False))

    def __str__(self) -> str:
        if self.scope:
            return f"{self.name} ({self.suite}) in scope {self.scope}"
        return f"{self.name} ({self.suite})" if self.suite else self.name

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `name (suite)`, `name (suite) in scope api`, a pytest node id or a bare name."""
        text = text.strip()
        scope = ""
        if (scoped := _IN_SCOPE.fullmatch(text)) and _suite_start(scoped["test"]) and not _suite_start(text):
            text, scope = scoped["test"], scoped["scope"]
        start = _suite_start(text)
        if start is not None:
            return cls(text[start + 1 : -1].strip(), text[:start].strip(), scope)
        # Parameters may hold "::" and "/" themselves.
        address, bracket, parameters = text.partition("[")
        path, *names = address.split("::")
        if names and path.endswith(".py"):
            module = re.sub(r"[/\\]", ".", path.removeprefix("./").removesuffix(".py"))
            return cls(".".join([module, *names[:-1]]), names[-1] + bracket + parameters)
        return cls("", text)


def _suite_start(text: str) -> int | None:
    """The index of the bracket that opens a closing ` (suite)`."""
    if not text.endswith(")"):
        return None
    depth = 0
    for index in range(len(text) - 1, 0, -1):
        depth += {")": 1, "(": -1}.get(text[index], 0)
        if depth == 0:
            return index if text[index - 1].isspace() else None
    return None
