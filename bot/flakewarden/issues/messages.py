"""All that the bot says in an issue."""

import re
from collections.abc import Callable, Iterator, Sequence

from flakewarden.issues.repeat import repeat_command
from flakewarden.issues.untrusted import block, code, link, prose
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, State
from flakewarden.model.jobs import Job
from flakewarden.model.platforms import platform_name, where
from flakewarden.model.policy import Policy
from flakewarden.model.raw_issue import HOLD, MUTED
from flakewarden.rules.failure_rates import Rate
from flakewarden.rules.flakes import Flake, Proof
from flakewarden.rules.verdicts import Action, Change, FixHints, Kind, Verdict

ANSWER_TAG = "<!-- flakewarden:answer -->"

_MAX_ROWS = 25
_MAX_FLAKES = 8
_MAX_FAILURES = 3
_MENTION = re.compile(r"@[\w-]+(/[\w.-]+)?", re.ASCII)
_PROOFS = {
    Proof.RETRY: "passed on a retry",
    Proof.RERUN: "passed on a re-run",
    Proof.BLIP: "passed on the commits before and after",
}
_HEADLINES = {
    Kind.REOPEN: "Disabled again",
    Kind.JOIN: "Joined this group",
    Kind.WIDEN: "Disabled more widely",
    Kind.NARROW: "Enabled in part",
    Kind.SKIP: "Skipped",
    Kind.MUTE: "Muted: it runs in regular jobs, but its flakes do not fail them",
    Kind.LEAVE: "Left this group",
    Kind.CLOSE: "Enabled: it runs again, and its failures count",
    Kind.DUPLICATE: "Closed as a duplicate",
    Kind.HOLD: "On hold",
    Kind.NOTICE: "This needs a look",
    Kind.REMIND: "Reminder",
}


def opening(action: Action, mentions: Sequence[str]) -> str:
    """Why the issue was opened. It stands outside the bot's section, so it outlasts the evidence."""
    issue, first = action.after, action.changes[0]
    why = prose(first.reason, 5000)
    if issue.group:
        why = f"These tests flaked {'together, with the same failure' if issue.marker.cause else 'in CI'}."
    if issue.marker.follows:
        why += f" This follows #{issue.marker.follows}, which cannot be reopened."
    if first.test:
        why += _first_flake(action.fix_hints[first.test])
    return "\n\n".join([why, *_cc(mentions)])


def section(action: Action, policy: Policy, dashboard: Callable[[TestId], str]) -> str:
    """The bot's part of the body."""
    issue, verdicts = action.after, sorted(action.verdicts.values(), key=lambda verdict: verdict.rank)
    if not issue.is_open:
        return "This issue disables nothing while it is closed."
    parts = [f"> [!WARNING]\n> {prose(problem)}" for problem in issue.problems[:_MAX_ROWS]]
    if verdicts:
        worst = verdicts[0]
        if issue.group:
            parts += _group_status(issue, verdicts, dashboard)
        else:
            parts += filter(None, [*_status(worst, dashboard(worst.test)), _owners(issue, worst.test)])
        parts += _evidence(worst, action.fix_hints[worst.test], named=issue.group)
        parts += [*_how_to_repeat(worst.test, action.fix_hints[worst.test]), _how_to_enable(issue, policy)]
    return "\n\n".join(parts)


def comment(action: Action, mentions: Sequence[str]) -> str:
    """What changed, or nothing where no one need hear of it."""
    if not action.before:
        return ""
    parts, kinds = [], {change.kind for change in action.changes}
    for kind, headline in _HEADLINES.items():
        if changes := [change for change in action.changes if change.kind is kind]:
            parts.append(f"**{headline}.**{_reasons(changes, named=action.after.group)}")
    if kinds & {Kind.REOPEN, Kind.WIDEN}:
        flakes = [flake for verdict in action.verdicts.values() for flake in verdict.flakes]
        parts += _flakes(sorted(flakes, key=lambda flake: flake.position)[-3:])
    parts += _cc(mentions) if kinds & {Kind.REOPEN, Kind.JOIN, Kind.REMIND} else []
    return "\n\n".join([*parts, change_tag(action.after)]) if parts else ""


def change_tag(issue: Issue) -> str:
    """Ends the comment that goes with the bot's last edit of `issue`."""
    return f"<!-- flakewarden:change {issue.marker.written_at:%Y%m%dT%H%M%S.%f} -->"


def answer(action: Action) -> str:
    """Tells an author what their issue does."""
    issue = action.after
    verb = "mutes" if issue.state is State.MUTED else "skips"
    lines = [f"- **Problem:** {prose(problem)}" for problem in issue.problems]
    if issue.is_open and issue.job:
        lines.append(f"- It marks the job {code(issue.job.name)} as {issue.job.state}.")
    for entry in issue.entries if issue.is_open else ():
        test = code(str(entry.test))
        if not entry.platforms:
            lines.append(f"- It does **not** disable {test}, for want of a valid platform.")
            continue
        lines.append(f"- It {verb} {test} on {prose(where(entry.platforms))}.")
        if not entry.test.suite:
            lines[-1] += " That names no suite, so it may match nothing: write `name (suite)` or a node id."
        elif not action.verdicts[entry.test].rates and not issue.job:
            lines[-1] += " No recent report shows that test running, so check the name."
    lines = _capped(lines) or ["- It disables nothing."]
    return "\n".join(["How flakewarden reads this issue:", "", *lines, "", ANSWER_TAG])


def _first_flake(fix_hints: FixHints) -> str:
    if not fix_hints.first_flaky:
        return ""
    clean = (
        f", and the last clean commit before it {_commit(fix_hints.last_clean)}"
        if fix_hints.last_clean
        else ""
    )
    return f" The first flake on trunk was at {_commit(fix_hints.first_flaky)}{clean}."


def _status(verdict: Verdict, page: str) -> Iterator[str]:
    yield f"### Status\n\n{prose(verdict.reason)}" + (f" {link('See its history', page)}." if page else "")
    if verdict.forgiveness:
        yield prose(verdict.forgiveness)
    yield from (f"> [!WARNING]\n> {prose(notice)}" for notice in verdict.notices)


def _owners(issue: Issue, test: TestId) -> str:
    """As code, which notifies nobody."""
    owners = issue.owners_of(test)
    return f"Owner: {', '.join(code(name, 100) for name in owners)}." if owners else ""


def _group_status(
    issue: Issue, verdicts: Sequence[Verdict], dashboard: Callable[[TestId], str]
) -> Iterator[str]:
    rows = []
    for verdict in verdicts:
        name = link(code(str(verdict.test), 150), dashboard(verdict.test))
        status = " ".join(filter(None, (verdict.reason, *verdict.notices, verdict.forgiveness)))
        rows.append(f"- {name}: {prose(status, 700)} {_owners(issue, verdict.test)}".rstrip())
    yield "\n".join(["### Status", "", *_capped(rows)])


def _evidence(verdict: Verdict, fix_hints: FixHints, *, named: bool) -> Iterator[str]:
    if not verdict.last_failure:
        return
    yield f"### Evidence{' on ' + code(str(verdict.test), 150) if named else ''}"
    rows = [
        f"| {prose(platform_name(rate.platform))} | {rate.failed} | {rate.ran} | {_share(rate)} |"
        for rate in verdict.rates[:_MAX_ROWS]
    ]
    yield "\n".join(["| Platform | Failed in | Of jobs | Rate |", "|---|--:|--:|--:|", *rows])
    yield from _flakes(verdict.flakes[-_MAX_FLAKES:])
    if fix_hints.failures:
        rows = [
            f"| {count} | {code(text, 200, in_table=True)} |"
            for text, count in fix_hints.failures[:_MAX_FAILURES]
        ]
        yield "\n".join(["| Jobs | Failure |", "|--:|---|", *rows])
    if verdict.flake_message.strip():
        yield f"<details><summary>One in full</summary>\n\n{block(verdict.flake_message)}\n\n</details>"


def _share(rate: Rate) -> str:
    return "not known: green jobs went unread" if rate.share is None else f"{rate.share:.1%}"


def _how_to_repeat(test: TestId, fix_hints: FixHints) -> Iterator[str]:
    command = repeat_command(test, fix_hints)
    if diagnosis := fix_hints.diagnosis:
        found_by = link(f"A job of {diagnosis.job.ended_at:%Y-%m-%d}", diagnosis.job.url)
        yield f"### Its cause\n\n{found_by} ran experiments on {code(diagnosis.job.run.sha[:8])}."
        yield prose(diagnosis.explanation)
        yield f"This made it fail, in the folder where that job runs pytest:\n\n{block(diagnosis.command)}"
        return
    if command or fix_hints.passes_alone:
        yield "### To reproduce it"
    if fix_hints.passes_alone:
        yield (
            "It passes when repeated alone but fails in the suite, so it probably depends on the order of "
            "tests, on state that another leaves behind, or on load."
        )
    if command:
        yield block(command)


def _commit(job: Job) -> str:
    return link(code(job.run.sha[:8]), job.url)


def _cc(mentions: Sequence[str]) -> list[str]:
    valid = [name for name in mentions if _MENTION.fullmatch(name)]
    return [f"cc {' '.join(valid)}"] if valid else []


def _flakes(flakes: Sequence[Flake]) -> list[str]:
    rows = [
        f"- {flake.job.ended_at:%Y-%m-%d %H:%M} UTC: "
        f"failed in {link(code(flake.job.name, 150), flake.job.url)} "
        f"on {code(flake.job.run.branch, 80)} at {code(flake.job.run.sha[:8])}, and "
        f"{link(_PROOFS[flake.proof], '' if flake.proof is Proof.RETRY else flake.passed_in.url)}"
        + (f" ({flake.tries})" if flake.tries else "")
        for flake in reversed(flakes)
    ]
    return ["\n".join(rows)] if rows else []


def _how_to_enable(issue: Issue, policy: Policy) -> str:
    narrow = "edit its line in the list" if issue.group else "remove the platform from the first line"
    ways = [
        "Fix the test: this issue closes by itself once it has proved sound.",
        "To try a fix, write `Fixes` and this issue's number in the pull request, which then runs it.",
    ]
    if any(issue.guard(entry.test) for entry in issue.entries):
        ways.append("If a flake fails a trunk job, re-run it. Once that passes, the guard forgives it.")
        ways.append(
            "To forgive every failure, run `flakewarden disable TEST --mute --platform PLATFORM`, "
            "with a platform where it is muted."
        )
    if issue.state is State.SKIPPED and policy.recover.probation:
        ways.append(f"To run it without failing CI, add the label `{MUTED}`.")
    ways.append(f"To enable it now, close this issue. To enable it on one platform, {narrow}.")
    ways.append(f"To keep this issue as it is, add the label `{HOLD}`.")
    return "\n".join(["### What you can do", "", *(f"- {way}" for way in ways)])


def _reasons(changes: Sequence[Change], *, named: bool) -> str:
    if not named or not any(change.test for change in changes):
        return " " + " ".join(map(_reason, changes))
    rows = [
        f"- {code(str(change.test), 150)}: {_reason(change)}" if change.test else f"- {_reason(change)}"
        for change in changes
    ]
    return "\n\n" + "\n".join(_capped(rows))


def _reason(change: Change) -> str:
    """One like "#12 already covers it." can hold no one else's text, and its number should link."""
    return change.reason if re.fullmatch(r"#\d+ [a-z ]+\.", change.reason) else prose(change.reason)


def _capped(rows: list[str]) -> list[str]:
    return rows if len(rows) <= _MAX_ROWS else [*rows[:_MAX_ROWS], f"- and {len(rows) - _MAX_ROWS} more"]
