"""Verdicts on tests."""

from typing import Any

from flakewarden.issues.disabled_list import guard_json
from flakewarden.model.platforms import platform_name
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.rules.failure_rates import Rate
from flakewarden.rules.flakes import Flake, Proof
from flakewarden.rules.verdicts import Decision, Verdict

COLUMNS = ("Test", "Status", "Flakes", "Failed in", "Why")

_MOST_FLAKES = 10
_MOST_LINES = 12


def row(verdict: Verdict) -> tuple[str, ...]:
    failing = (_failed_in(rate) for rate in verdict.rates if rate.failed)
    return str(verdict.test), verdict.status, str(verdict.score), ", ".join(failing), verdict.reason


def as_text(verdict: Verdict, known: KnownIssues) -> str:
    lines = [f"{verdict.test}: {verdict.status}", f"  {verdict.reason}"]
    lines += [f"  {notice}" for notice in (verdict.forgiveness, *verdict.notices) if notice]
    if verdict.issue:
        lines.append(f"  Issue: {known.raw[verdict.issue].url}")
    if verdict.owners:
        lines.append(f"  Owners: {', '.join(verdict.owners)}")
    if verdict.rates:
        extent = "since its issue closed" if verdict.closed_at else "in the window"
        lines += ["", f"  Regular jobs {extent}:", *map(_rate_text, verdict.rates)]
    if verdict.flakes:
        lines += ["", "  Flakes, newest first:", *map(_flake_text, reversed(verdict.flakes[-_MOST_FLAKES:]))]
    if verdict.last_failure:
        lines += ["", f"  Last failure: {verdict.last_failure.url or verdict.last_failure.name}"]
        lines += [f"    {line}" for line in verdict.message.splitlines()[:_MOST_LINES]]
    return "\n".join(line.rstrip() for line in lines)


def as_json(verdict: Verdict) -> dict[str, Any]:
    return {
        **verdict.test.as_fields(),
        "status": verdict.status,
        "reason": verdict.reason,
        "issue": verdict.issue,
        "platforms": verdict.platforms,
        "flakes": verdict.score,
        "rates": [_rate_json(rate) for rate in verdict.rates],
        "owners": verdict.owners,
        "evidence": [_flake_json(flake) for flake in verdict.flakes],
        "needs": [{"have": need.have, "want": need.want, "text": need.text} for need in verdict.needs],
        "notices": verdict.notices,
        "guard": verdict.guard and guard_json(verdict.guard),
        "failure": verdict.message if verdict.breakages else verdict.flake_message,
    }


def next_steps(decision: Decision) -> list[str]:
    return list(dict.fromkeys(change.kind for action in decision.actions for change in action.changes))


def _failed_in(rate: Rate) -> str:
    return f"{rate.failed}/{'?' if rate.share is None else rate.ran} {platform_name(rate.platform)}"


def _rate_text(rate: Rate) -> str:
    text = f"    {platform_name(rate.platform)}: failed in {rate.failed}"
    return f"{text}; green jobs went unread, so no rate" if rate.share is None else f"{text} of {rate.ran}"


def _rate_json(rate: Rate) -> dict[str, Any]:
    unread = {"unread": rate.unread} if rate.unread else {}
    return {"platform": rate.platform, "failed": rate.failed, "jobs": rate.ran, **unread}


def _flake_text(flake: Flake) -> str:
    job = flake.job
    commit = f"{job.run.branch} at {job.run.sha[:8]}"
    text = f"    {job.ended_at:%Y-%m-%d %H:%M}  {flake.proof:6}  {job.name}, {commit}"
    text += f" ({flake.tries})" if flake.tries else ""
    proof = flake.passed_in.url if flake.proof is not Proof.RETRY else ""
    links = [f"{label}: {url}" for label, url in (("failed", job.url), ("passed", proof)) if url]
    return "\n      ".join([text, *links])


def _flake_json(flake: Flake) -> dict[str, Any]:
    job = flake.job
    return {
        "proof": flake.proof,
        "failures": flake.result.failures,
        "passes": flake.result.passes,
        "at": job.ended_at.isoformat(),
        "job": job.name,
        "platform": flake.platform,
        "branch": job.run.branch,
        "sha": job.run.sha,
        "url": job.url,
        "passed_url": flake.passed_in.url,
    }
