"""What a test is called."""

import re
from typing import NamedTuple, Self


class TestId(NamedTuple):
    """Equal to the plain tuple `(suite, name)`, so hot paths need not build one."""

    suite: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.suite})" if self.suite else self.name

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `name (suite)`, a pytest node id or a bare name."""
        text = text.strip()
        start = _suite_start(text)
        if start is not None:
            return cls(text[start + 1 : -1].strip(), text[:start].strip())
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
