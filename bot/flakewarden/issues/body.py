"""The parts of an issue's body: the `Platforms:` line, a group's list, and the bot's own section."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flakewarden.issues import marker
from flakewarden.issues.platform_line import find_platform_line, platforms_in_code, read_platforms, rewritten
from flakewarden.model.platforms import Platforms

BEGIN = "<!-- flakewarden: the bot rewrites all from here to its marker. Write above this line. -->"
GROUP_LINE = "disable the following tests:"

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_GROUP = re.compile(
    rf"(?P<heading>{GROUP_LINE}[*_]*)(?P<gap>\s*)```(?!`)(?P<first>(?:(?!```)[^\r\n])*)(?P<rest>.*?)```",
    re.IGNORECASE | re.DOTALL,
)
_LANGUAGE = re.compile(r"\s*(?!test)[\w+-]*\s*")


@dataclass(frozen=True)
class Body:
    """A person's lines, as they were saved, and where among them the bot's section stands."""

    lines: tuple[str, ...]
    section_at: int
    section: str

    @classmethod
    def parse(cls, text: str) -> "Body":
        text = _GROUP.sub(_with_fences_apart, text, count=1)
        markers = list(marker.PATTERN.finditer(text))
        if not markers:
            # With its end gone, we cannot tell our text from a person's. It all stays.
            lines = _lines(text.replace(BEGIN, ""))
            return cls(lines, len(lines), "")
        end = markers[-1]
        begin = text.rfind(BEGIN, 0, end.start())
        start = begin if begin >= 0 else end.start()
        above = _lines(text[:start])
        return cls(above + _lines(text[end.end() :]), len(above), text[start : end.end()])

    def __str__(self) -> str:
        above, below = "".join(self.lines[: self.section_at]), "".join(self.lines[self.section_at :])
        if not self.section:
            return above + below
        # An unclosed block would swallow our section, and turn its quoted text into markup.
        closing = _unclosed(self.lines[: self.section_at])
        above += f"\n{closing}" if closing else ""
        gap = "" if not above or re.search(r"\n\r?\n\Z", above) else "\n" if above.endswith("\n") else "\n\n"
        return above + gap + self.section + below

    def platforms(self, known: Platforms) -> tuple[str, ...]:
        index = self._platforms_at()
        if index is not None:
            return read_platforms(self.lines[index:], known)
        return platforms_in_code([self.lines[index] for index in self._code()], known)

    @property
    def members(self) -> list[str] | None:
        """The lines of a group's list, if it has one."""
        span = self._members_at()
        return [line.strip() for line in self.lines[span] if line.strip()] if span else None

    def with_platforms(self, words: Sequence[str], added: Sequence[str] = ()) -> "Body":
        index = self._platforms_at()
        if index is None:
            return self._spliced(slice(0, 0), [*rewritten("Platforms:\n", words, ()), "\n"])
        return self._spliced(slice(index, index + 1), rewritten(self.lines[index], words, added))

    def with_members(self, members: Sequence[str]) -> "Body":
        lines = [f"{member}\n" for member in members]
        if span := self._members_at():
            return self._spliced(span, lines)
        return self._spliced(slice(0, 0), [f"{GROUP_LINE}\n", "```\n", *lines, "```\n", "\n"])

    def with_section(self, section: str) -> "Body":
        return Body(self.lines, self.section_at, section)

    def _spliced(self, span: slice, lines: list[str]) -> "Body":
        grown = len(lines) - (span.stop - span.start) if span.start <= self.section_at else 0
        spliced = (*self.lines[: span.start], *lines, *self.lines[span.stop :])
        return Body(spliced, self.section_at + grown, self.section)

    def _platforms_at(self) -> int | None:
        prose = list(self._prose())
        found = find_platform_line([self.lines[index] for index in prose])
        return None if found is None else prose[found]

    def _members_at(self) -> slice | None:
        heading = next((i for i in self._prose() if GROUP_LINE in self.lines[i].lower()), None)
        if heading is None:
            return None
        inside = [index for index in self._code() if index > heading]
        if not inside:
            return None
        end = next((i for i in range(inside[0], inside[-1] + 1) if i not in inside), inside[-1] + 1)
        return slice(inside[0] + 1, end)

    def _code(self) -> Iterator[int]:
        """The lines of code blocks, each from its opening fence."""
        return (index for index, closer in enumerate(_closers(self.lines)) if closer[:1] in ("`", "~"))

    def _prose(self) -> Iterator[int]:
        """The lines outside code blocks and comments. Templates put examples there, and people logs."""
        closers = ["", *_closers(self.lines)]
        return (index for index in range(len(self.lines)) if not closers[index])


def _with_fences_apart(group: re.Match[str]) -> str:
    """PyTorch's bot lets a test share a line with a fence, where Markdown would hide it."""
    heading, gap, first, rest = group.groups()
    if BEGIN in group[0] or "`" in first:
        return group[0]
    gap = gap if re.search(r"[\r\n]", gap) else "\n"
    inside = (first if _LANGUAGE.fullmatch(first) else f"\n{first}") + rest
    ending = "" if inside.rstrip(" \t").endswith(("\r", "\n")) else "\n"
    return f"{heading}{gap}```{inside}{ending}```"


def _lines(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))


def _closers(lines: Sequence[str]) -> Iterator[str]:
    """After each line, what would close the code block or comment that is open, if one is."""
    closer = ""
    for line in lines:
        fence = _FENCE.match(line)
        if closer and closer != "-->":
            if fence and fence[1].startswith(closer) and line.strip() == fence[1]:
                closer = ""
        elif fence and not closer:
            closer = fence[1]
        elif line.lstrip().startswith("<!--") or closer:
            closer = "" if "-->" in line else "-->"
        yield closer


def _unclosed(lines: Sequence[str]) -> str:
    return ["", *_closers(lines)][-1]
