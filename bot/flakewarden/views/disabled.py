"""What is disabled, and what only looks so."""

from datetime import datetime
from typing import Any

from flakewarden.model.issues import Issue
from flakewarden.model.platforms import where
from flakewarden.model.wording import span
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.rules.verdicts import Decision, Verdict

COLUMNS = ("Issue", "Test or job", "State", "Platforms", "Age", "Progress")


def rows(known: KnownIssues, decision: Decision, now: datetime) -> list[tuple[str, ...]]:
    verdicts = {(verdict.issue, verdict.test): verdict for verdict in decision.verdicts}
    found: list[tuple[str, ...]] = []
    for issue in (issue for issue in known.issues if issue.is_open):
        number, age = f"#{issue.number}", span(now - issue.disabled_since)
        state = f"{issue.state}, on hold" if issue.held else issue.state
        for entry in (entry for entry in issue.entries if entry.platforms):
            verdict = verdicts[issue.number, entry.test]
            test_age = span(now - (verdict.disabled_since or issue.disabled_since))
            found.append(
                (number, str(entry.test), state, where(entry.platforms), test_age, _progress(verdict))
            )
        if issue.job:
            found.append((number, issue.job.name, f"{issue.job.state} job", "", age, ""))
    return found


def _progress(verdict: Verdict) -> str:
    needs = verdict.needs
    progress = next((need.text for need in needs if not need.met), "ready" if needs else "no results")
    return "; ".join([progress, *(f"broken in {breakage.last.name}" for breakage in verdict.breakages)])


def left_out(known: KnownIssues) -> dict[str, Any]:
    return {
        "ignored": [
            {"issue": issue.number, "title": issue.title, "author": issue.author, "url": issue.url}
            for issue in known.ignored
        ],
        "problems": [
            {"issue": issue.number, "problem": problem, "url": issue.url}
            for issue, problem in _problems(known)
        ],
    }


def warnings(known: KnownIssues) -> list[str]:
    problems = [f"Issue #{issue.number}: {problem}" for issue, problem in _problems(known)]
    ignored = [
        f"Issue #{issue.number} is ignored: its author, {issue.author}, has no write access and is not in "
        "issues.trusted_authors."
        for issue in known.ignored
    ]
    return problems + ignored


def _problems(known: KnownIssues) -> list[tuple[Issue, str]]:
    return [(issue, problem) for issue in known.issues if issue.is_open for problem in issue.problems]
