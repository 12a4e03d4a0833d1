"""What a sync read, what it did not and why, what it did, and whom it suspects."""

from collections.abc import Iterator
from dataclasses import asdict
from textwrap import indent
from typing import Any

from flakewarden.collect.pulled import Pulled
from flakewarden.model.wording import counted
from flakewarden.pull_requests.messenger import Told
from flakewarden.quarantine.writer import Fate
from flakewarden.rules.verdicts import Kind, Status, Verdict
from flakewarden.sync import Synced
from flakewarden.views import actions, disabled, reruns, verdicts

_MOST = 10
_WATCHED = {"withheld": Status.WITHHELD, "suspects": Status.SUSPECT, "broken": Status.BROKEN}


def as_text(synced: Synced) -> str:
    pulled = synced.pulled or Pulled()
    tried = [applied for applied in synced.applied if applied.fate is not Fate.WAITING]
    shown = [
        applied for applied in tried if applied.action.kind is not Kind.UPDATE or applied.fate is Fate.FAILED
    ]
    lines = [f"{synced.repository}{' (dry run)' if synced.dry_run else ''}: {_read(pulled)}"]
    lines += _section("Warnings", warnings(synced))
    lines += _section("Actions", list(map(actions.as_text, shown)), most=None)
    lines += _section("Re-runs", list(map(reruns.as_text, synced.reran.asked)), most=None)
    lines += _section("Not re-run", list(map(reruns.as_text, synced.reran.left)))
    lines += _section("Pull requests", list(map(_told, synced.advised.told)))
    for name, status in _WATCHED.items():
        tests = [f"{verdict.test}\n  {verdict.reason}" for verdict in _with(synced, status)]
        lines += _section(name.capitalize(), tests)
    if quiet := len(tried) - len(shown):
        lines.append(
            f"{'Would bring' if synced.dry_run else 'Brought'} {counted(quiet, 'issue')} up to date."
        )
    elif synced.reconciled and not synced.applied:
        lines.append("No issue needs a change.")
    return "\n".join(lines + (["Published the list."] if synced.published else []))


def as_json(synced: Synced) -> dict[str, Any]:
    pulled = synced.pulled or Pulled()
    return {
        "repository": synced.repository,
        "dry_run": synced.dry_run,
        "read": {"runs": pulled.runs, "reports": pulled.reports, "results": pulled.results},
        "logs_read": pulled.logs,
        "unread_runs": pulled.unread,
        "warnings": warnings(synced),
        "actions": list(map(actions.as_json, synced.applied)),
        **{name: list(map(verdicts.as_json, _with(synced, status))) for name, status in _WATCHED.items()},
        "reruns": list(map(reruns.as_json, synced.reran.asked)),
        "not_rerun": list(map(reruns.as_json, synced.reran.left)),
        "pull_requests": list(map(asdict, synced.advised.told)),
        "published": synced.published,
        "errors": failures(synced),
    }


def failures(synced: Synced) -> list[str]:
    failed = dict.fromkeys(applied.error for applied in synced.applied if applied.fate is Fate.FAILED)
    return [
        *map(str, synced.errors),
        *(f"An action in {synced.repository} failed. {error}" for error in failed),
        *(
            f"{synced.repository}: {error}"
            for error in dict.fromkeys(synced.reran.errors + synced.advised.errors)
        ),
    ]


def _read(pulled: Pulled) -> str:
    if not pulled.runs and not pulled.reports and not pulled.logs:
        return "no run could be read." if pulled.unread else "no new runs."
    sources = [counted(pulled.reports, "artifact")] if pulled.reports or not pulled.logs else []
    sources += [counted(pulled.logs, "log")] if pulled.logs else []
    results = f"{counted(pulled.results, 'result')} in {' and '.join(sources)}"
    return f"read {counted(pulled.runs, 'run')}, with {results}."


def warnings(synced: Synced) -> list[str]:
    pulled = synced.pulled or Pulled()
    found = list(_reading_warnings(pulled))
    for text, urls in sorted(pulled.warnings.items(), key=lambda item: -len(item[1])):
        found.append(f"{text} ({len(urls)} times, such as {urls[0]})" if urls[1:] else f"{text} ({urls[0]})")
    if waiting := sum(applied.fate is Fate.WAITING for applied in synced.applied):
        found.append(f"Requests are short, so a later sync brings {counted(waiting, 'issue')} up to date.")
    if synced.reran.waiting:
        found.append(f"Some re-runs wait for the next sync. {synced.reran.waiting}")
    if synced.advised.waiting:
        found.append(f"Some pull requests wait for the next sync. {synced.advised.waiting}")
    return found + (disabled.warnings(synced.reconciled.known) if synced.reconciled else [])


def _reading_warnings(pulled: Pulled) -> Iterator[str]:
    if pulled.sampled:
        runs = counted(pulled.sampled, "run")
        yield f"Requests are short, so of {runs} only the red jobs and a sample of the green were read."
    if pulled.unread > pulled.sampled or pulled.stopped:
        unread = counted(left, "run") if (left := pulled.unread - pulled.sampled) else "some results"
        yield f"Unread: {unread}. {pulled.stopped or 'The next sync tries again.'}"
    if pulled.runs and not pulled.reports and not pulled.warnings and not pulled.known_to_report:
        names = ", ".join(sorted(pulled.ignored_artifacts)[:5])
        yield "No run had a test report, and no failed job's log showed tests. " + (
            f"If these artifacts hold some, name them in jobs.artifacts: {names}."
            if names
            else 'If tests did fail, have their jobs upload JUnit XML in an artifact named "junit-…".'
        )


def _told(told: Told) -> str:
    subject = f"#{told.pull_request}" if told.pull_request else "merge queue"
    ways = " and ".join(way for way, used in (("comment", told.comment), ("check", told.check)) if used)
    return f"{subject} at {told.sha[:8]}: {told.verdict} ({ways})"


def _with(synced: Synced, status: Status) -> list[Verdict]:
    decided = synced.reconciled.decision.verdicts if synced.reconciled else ()
    return [verdict for verdict in decided if verdict.status is status]


def _section(title: str, items: list[str], most: int | None = _MOST) -> list[str]:
    more = [f"and {len(items) - most:,} more; --json lists them all"] if most and len(items) > most else []
    return [f"{title}:", *(indent(item, "  ") for item in items[:most] + more)] if items else []
