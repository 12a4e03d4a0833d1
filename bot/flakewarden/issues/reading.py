"""From an issue's title, body and labels to what it disables. What is visible outranks the marker."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from flakewarden.issues import marker, names
from flakewarden.issues.body import GROUP_LINE, Body
from flakewarden.issues.platform_words import split_platforms
from flakewarden.issues.titles import meant_title, read_title, typed_test
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, JobEntry, Marker, State
from flakewarden.model.platforms import EVERYWHERE, Platforms
from flakewarden.model.raw_issue import HOLD, MUTED, RawIssue

_GROUP_TITLE = re.compile(r"MULTIPLE(\s|$)")
# Names hold colons too, but a list of platforms holds none, and no bracket.
_MEMBER = re.compile(r"(?P<name>.*[^:]):(?P<platforms>(?:(?<=\):)|\s|$)[^:()\[\]]*)")


def is_ours(title: str) -> bool:
    """A near miss is ours to answer, though it disables nothing."""
    return bool(read_title(title) or meant_title(title))


def former_title(raw: RawIssue) -> str | None:
    """What an issue that someone has retitled was called, if it still has our marker."""
    with suppress(marker.NewerMarkerError):
        for test in marker.read(raw.body).memories:
            return f"DISABLED {names.shown(test)}"
    return None


def read_issue(raw: RawIssue, platforms: Platforms, *, own: bool = False) -> Issue:
    """`raw` has a title that `is_ours` and a trusted author."""
    word, subject = read_title(raw.title) or ("", "")
    body = Body.parse(raw.body)
    default = body.platforms(platforms)
    try:
        remembered, problems = marker.read(body.section), []
    except marker.NewerMarkerError as error:
        remembered, problems = Marker(), [str(error)]
    if raw.is_open and raw.closed_at:
        remembered = _after_close(remembered, raw.closed_at)
    memories = {test.without_secrets(): memory for test, memory in remembered.memories.items()}
    state = State.MUTED if raw.has_label(MUTED) else State.SKIPPED
    issue = Issue(
        state if raw.is_open else State.CLOSED,
        entries=(),
        number=raw.number,
        url=raw.url,
        created_at=raw.created_at,
        changed_at=raw.updated_at if raw.is_open else raw.closed_at or raw.updated_at,
        marker=replace(remembered, memories=memories),
        held=raw.has_label(HOLD) or bool(problems),
        locked=raw.locked,
        reopened=raw.reopened,
        by_person=not remembered.by_bot and not raw.author.endswith("[bot]"),
        own=own and (remembered.by_bot or raw.author.endswith("[bot]")),
    )

    known = {names.shown(test): test for test in remembered.memories}
    if not word:
        problems.append(f'The title is not read as it stands. Change it to "{meant_title(raw.title)}".')
    elif not subject:
        problems.append(f"The title names nothing. Write {word} and then the name.")
    elif word == "UNSTABLE":
        issue = replace(issue, job=JobEntry(subject, "unstable"))
    elif _GROUP_TITLE.match(subject):
        entries = [read_member(line, known, default, platforms) for line in body.members or ()]
        issue = replace(issue, entries=_merged(entries), group=True)
        if not entries:
            problems.append(f'A group needs the line "{GROUP_LINE}" and a code block with one test a line.')
    else:
        test = names.meant(subject, known) or typed_test(subject)
        if " / " in subject and ".py::" not in subject and not (remembered.by_bot and test in known.values()):
            issue = replace(issue, job=JobEntry(subject, "disabled"))
        if test.suite or not issue.job:
            issue = replace(issue, entries=(_entry(test, default, platforms),))

    typed = dict.fromkeys(word for entry in issue.entries for word in entry.spelling)
    problems += [platforms.complaint(word) for word in typed if not platforms.named(word)]
    return replace(issue, problems=tuple(problems))


def read_member(
    line: str, known: Mapping[str, TestId], default: tuple[str, ...], platforms: Platforms
) -> Entry:
    """One line of a group: `name (suite): platform, platform`."""
    parts = None if names.meant(line, known) else _MEMBER.fullmatch(line)
    name = parts["name"] if parts else line
    spelling = split_platforms(parts["platforms"]) if parts else ()
    return _entry(names.meant(name, known) or typed_test(name), spelling or default, platforms)


def _after_close(remembered: Marker, at: datetime) -> Marker:
    """As the bot would have left it, had a sync come between a person's close and their reopening."""
    if not remembered.open_since or at <= remembered.open_since:
        return remembered
    memories = {test: memory.moved(State.CLOSED, (), at) for test, memory in remembered.memories.items()}
    return replace(
        remembered, memories=memories, seen="", open_since=None, auto_skipped=False, reminded=False
    )


def _entry(test: TestId, items: tuple[str, ...], platforms: Platforms) -> Entry:
    # "linux mac" is two platforms, and "passes on linux" none.
    parts = (item.split() if all(map(platforms.named, item.split())) else [item] for item in items)
    spelling = tuple(dict.fromkeys(word for words in parts for word in words))
    if any(" " in word for word in spelling):
        spelling = (", ".join(spelling),)  # "passes on linux, mac": a phrase may speak of its neighbours
    meant = platforms.meant_by(spelling)
    return Entry(test.without_secrets(), meant, () if EVERYWHERE in meant else spelling)


def _merged(entries: list[Entry]) -> tuple[Entry, ...]:
    by_test: dict[TestId, Entry] = {}
    for entry in entries:
        first = by_test.setdefault(entry.test, entry)
        by_test[entry.test] = first.widened(entry.platforms)
    return tuple(by_test.values())
