"""The headings of a list of tests that is nested by two spaces a level."""

_MAX_INDENT = 40


class Outline:
    """What tests print may look like a heading, so one is believed only once a test stands right under it."""

    def __init__(self) -> None:
        self._path: list[str] = []
        self._new: dict[int, str] = {}  # by level, since the last test

    def add_heading(self, indent: int, title: str) -> None:
        if indent % 2 == 0 and indent <= _MAX_INDENT and not title.startswith("at "):
            self._new[indent // 2] = title

    def above(self, indent: int) -> list[str] | None:
        """The headings of a test, outermost first, or None if one is missing."""
        level = indent // 2 - 1
        if not self._new and level == len(self._path):
            return self._path
        opened: list[str] = []
        while level > 0 and level in self._new:
            opened.append(self._new[level])
            level -= 1
        self._new.clear()
        if indent % 2 or not 0 <= level <= len(self._path):
            return None
        self._path = [*self._path[:level], *reversed(opened)]
        return self._path
