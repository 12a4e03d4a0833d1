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
_CHANGES_PLATFORMS = (Kind.OPEN, Kind.REOPEN, Kind.JOIN, Kind.WIDEN, Kind.NARROW)


@dataclass(frozen=True)
class Text:
    title: str
    body: str
    labels: tuple[str, ...]
    comment: str


def owned(action: Action, owners: Mapping[TestId, Sequence[str]]) -> Action:
    """With `owners` in the marker: "@user" and "@org/team" are people, and the rest labels."""
    issue = action.after
    everyone = tuple(dict.fromkeys(chain(issue.marker.owners, *owners.values())))[:_MOST_OWNERS]
    by_test = dict(issue.marker.test_owners)
    by_test |= {str(test): tuple(found[:_MOST_OWNERS]) for test, found in owners.items()}
    listed = (str(entry.test) for entry in issue.entries)
    test_owners = tuple((test, by_test[test]) for test in listed if test in by_test)
    return replace(action, after=issue.marked(owners=everyone, test_owners=test_owners))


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
    reads_back = not after.group or {entry.test for entry in typed} == {entry.test for entry in after.entries}
    if not after.entries or (before and before.entries == after.entries and reads_back):
        return body
    if after.group:
        return body.with_members([typed.get(entry) or _member(entry) for entry in after.entries])
    old = before.entries[0].spelling if before and before.entries else ()
    new = after.entries[0].spelling
    has_only_grown = old and new[: len(old)] == old
    return body.with_platforms(new, added=new[len(old) :] if has_only_grown else ())


def _member(entry: Entry) -> str:
    return f"{names.shown(entry.test)}: {spelt(entry.spelling)}"


def _fitted(action: Action, body: Body, section: str) -> str:
    """A person's text is never cut. Ours gives way: first what is shown, then the marker's counts."""
    full = action.after.marker
    uncounted = {
        test: replace(memory, progress=Progress(memory.progress.as_of, memory.progress.quiet_since))
        for test, memory in full.memories.items()
    }
    least = replace(full, memories=uncounted, test_owners=())
    for shown, hidden in ((section, full), ("", full), ("", least)):
        text = str(body.with_section("\n\n".join(filter(None, (BEGIN, shown, marker.write(hidden))))))
        if len(text.encode("utf-16-le", errors="replace")) // 2 <= MAX_BODY:
            return text
    raise FlakewardenError(
        f"Its body leaves no room for the bot's marker in {MAX_BODY:,} characters. Shorten it."
    )


def _labels(action: Action, labels: tuple[str, ...], policy: Policy) -> tuple[str, ...]:
    before, after = action.before, action.after
    wanted, unwanted = _owner_labels(action), set[str]()
    if before is None:
        for_group = policy.issues.group_labels if after.group else ()
        for_no_owner = () if after.marker.owners else policy.issues.unowned_labels
        wanted = [*policy.issues.labels, *for_group, *wanted, *for_no_owner]
    if after.is_open and (before is None or before.state is not after.state):
        wanted.append(MUTED if after.state is State.MUTED else SKIPPED)
        unwanted |= {MUTED, SKIPPED}
    if after.held and not (before and before.held):
        wanted.append(HOLD)
    if any(change.kind in _CHANGES_PLATFORMS for change in action.changes):
        wanted += _platform_labels(after, policy)
        if after.marker.by_bot:
            unwanted |= {label.lower() for rule in policy.platforms.rules for label in rule.labels}

    unwanted -= {label.lower() for label in wanted}
    by_spelling: dict[str, str] = {}  # GitHub ignores their case
    for label in (*labels, *wanted):
        by_spelling.setdefault(label.lower(), label)
    return tuple(label for spelling, label in by_spelling.items() if spelling not in unwanted)


def _owner_labels(action: Action) -> list[str]:
    """Only for new owners, so that a label that a person took off stays off."""
    known = action.before.marker.owners if action.before else ()
    new = (owner for owner in action.after.marker.owners if owner not in known)
    labels = (f"owner: {owner[1:]}" if owner.startswith("@") else owner for owner in new)
    return [label for label in labels if len(label) <= MAX_LABEL]


def _platform_labels(issue: Issue, policy: Policy) -> list[str]:
    """A platform's labels route the issue to its team, so they apply only when all its platforms agree."""
    by_platform = {rule.name: set(rule.labels) for rule in policy.platforms.rules}
    each = [by_platform.get(platform, set()) for entry in issue.entries for platform in entry.platforms]
    return sorted(set.intersection(*each)) if each else []
