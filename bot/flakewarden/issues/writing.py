"""From an action to the title, body and labels that its issue should have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from flakewarden.errors import FlakewardenError
from flakewarden.issues import marker, messages, names, untrusted
from flakewarden.issues.body import BEGIN, Body
from flakewarden.issues.platform_words import spelt
from flakewarden.issues.reading import read_member
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, Progress, State
from flakewarden.model.policy import Policy
from flakewarden.model.raw_issue import HOLD, MAX_BODY, MAX_LABEL, MUTED, SKIPPED, RawIssue
from flakewarden.rules.verdicts import Action, Kind

_MOST_OWNERS = 20


@dataclass(frozen=True)
class Text:
    title: str
    body: str
    labels: tuple[str, ...]
    comment: str


def owned(action: Action, owners: Mapping[TestId, Sequence[str]]) -> Action:
    """With `owners` in the marker: "@user" and "@org/team" are people, and the rest labels."""
    before = action.after.marker
    names = dict.fromkeys(chain(before.owners, *owners.values()))
    by_test = dict(before.test_owners) | {
        str(test): tuple(own[:_MOST_OWNERS]) for test, own in owners.items()
    }
    listed = (str(entry.test) for entry in action.after.entries)
    test_owners = tuple((test, by_test[test]) for test in listed if by_test.get(test))
    return replace(
        action, after=action.after.marked(owners=tuple(names)[:_MOST_OWNERS], test_owners=test_owners)
    )


def write_issue(
    action: Action, raw: RawIssue | None, policy: Policy, dashboard: Callable[[TestId], str] = lambda test: ""
) -> Text:
    """`raw` is the issue as it stands. Only what the action changes is touched."""
    body = Body.parse(raw.body if raw else "")
    marker.read(body.section)  # raises if it is too new to overwrite
    labels = _labels(action, raw.labels if raw else (), policy)
    mentions = _mentions(action.after, labels, policy)
    body = _listing(action, body, policy)
    if raw is None:
        body = Body((*body.lines, f"{messages.opening(action, mentions)}\n"), body.section_at + 1, "")
    title = raw.title if raw else _title(action.after)
    text = _fitted(action, body, messages.section(action, policy, dashboard))
    return Text(title, text, labels, messages.comment(action, mentions))


def _mentions(issue: Issue, labels: Sequence[str], policy: Policy) -> list[str]:
    owners = [name for name in issue.marker.owners if name.startswith("@") and policy.issues.mention_owners]
    cc = {label.lower(): people for label, people in policy.issues.cc.items()}
    copied = [f"@{name.removeprefix('@')}" for label in labels for name in cc.get(label.lower(), ())]
    return list(dict.fromkeys(owners + copied))


def _title(issue: Issue) -> str:
    if not issue.group:
        return f"DISABLED {names.shown(issue.entries[0].test)}"
    suites = {entry.test.suite for entry in issue.entries}
    place = untrusted.cut(untrusted.line(min(suites)), 100) if len(suites) == 1 else f"{len(suites)} suites"
    return f"DISABLED MULTIPLE flaky tests in {place}" if place else "DISABLED MULTIPLE flaky tests"


def _listing(action: Action, body: Body, policy: Policy) -> Body:
    before, after = action.before, action.after
    known = {names.shown(test): test for test in after.marker.memories}
    default = body.platforms(policy.platforms)
    typed = {read_member(line, known, default, policy.platforms): line for line in body.members or ()}
    # A line may have relied on a secret that the marker no longer holds.
    reads_back = not after.group or {it.test for it in typed} == {it.test for it in after.entries}
    if not after.entries or (before and before.entries == after.entries and reads_back):
        return body
    if not after.group:
        old, new = before.entries[0].spelling if before and before.entries else (), after.entries[0].spelling
        return body.with_platforms(new, added=new[len(old) :] if old and new[: len(old)] == old else ())
    return body.with_members([typed.get(entry) or _member(entry) for entry in after.entries])


def _member(entry: Entry) -> str:
    return f"{names.shown(entry.test)}: {spelt(entry.spelling)}"


def _fitted(action: Action, body: Body, section: str) -> str:
    """A person's text is never cut. Ours gives way: first what is shown, then the marker's counts."""
    full = action.after.marker
    bare = {
        test: replace(m, progress=Progress(m.progress.as_of, m.progress.quiet_since))
        for test, m in full.memories.items()
    }
    for shown, hidden in (
        (section, full),
        ("", full),
        ("", replace(full, memories=bare, test_owners=())),
    ):
        text = str(body.with_section("\n\n".join(filter(None, (BEGIN, shown, marker.write(hidden))))))
        if len(text.encode("utf-16-le", errors="replace")) // 2 <= MAX_BODY:
            return text
    raise FlakewardenError(
        f"Its body leaves no room for the bot's marker in {MAX_BODY:,} characters. Shorten it."
    )


def _labels(action: Action, labels: tuple[str, ...], policy: Policy) -> tuple[str, ...]:
    before, after = action.before, action.after
    wanted, unwanted = [], []
    if before is None:
        wanted += [*policy.issues.labels, *(policy.issues.group_labels if after.group else ())]
    known = before.marker.owners if before else ()
    owners = [
        f"owner: {it[1:]}" if it.startswith("@") else it for it in after.marker.owners if it not in known
    ]
    wanted += [label for label in owners if len(label) <= MAX_LABEL]
    if before is None and not owners:
        wanted += policy.issues.unowned_labels
    if after.is_open and (before is None or before.state is not after.state):
        mine, other = (MUTED, SKIPPED) if after.state is State.MUTED else (SKIPPED, MUTED)
        wanted, unwanted = [*wanted, mine], [other]
    if after.held and not (before and before.held):
        wanted.append(HOLD)
    if any(
        change.kind in (Kind.OPEN, Kind.REOPEN, Kind.JOIN, Kind.WIDEN, Kind.NARROW)
        for change in action.changes
    ):
        # A platform's labels route the issue to its team, so they apply only when all platforms agree.
        named = {platform for entry in after.entries for platform in entry.platforms}
        by_platform = {rule.name: set(rule.labels) for rule in policy.platforms.rules}
        shared = set.intersection(*(by_platform.get(name, set()) for name in named)) if named else set()
        wanted += sorted(shared)
        unwanted += set().union(*by_platform.values()) - shared if after.marker.by_bot else ()
    kept = [label for label in labels if label.lower() not in map(str.lower, unwanted)]
    return tuple({label.lower(): label for label in (*kept, *wanted, *kept)}.values())
