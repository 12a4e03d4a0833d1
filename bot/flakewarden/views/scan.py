"""A scan, as one screen, as JSON, and as the words of its page."""

from collections.abc import Iterator, Sequence
from os import terminal_size
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

from flakewarden.issues.untrusted import cut, line
from flakewarden.model.wording import counted, span
from flakewarden.rules.job_flakes import JobFlake
from flakewarden.rules.verdicts import Verdict
from flakewarden.scan.reading import Worth
from flakewarden.scan.result import ScanResult
from flakewarden.views import job_flakes, verdicts
from flakewarden_shared.failures import headline

_MOST_ENTRIES, _FEWEST_ENTRIES = 15, 2
_MOST_PROBLEMS = 2
_WIDTH_OF_A_PIPE = 200
_WIDTH_OF_PROSE = 100


class _Entry(NamedTuple):
    times: int
    title: str
    error: str
    url: str


def as_text(scanned: ScanResult, screen: terminal_size | None = None, page: Path | None = None) -> str:
    """With as many entries as fit the `screen`."""
    for entries in range(_MOST_ENTRIES, _FEWEST_ENTRIES - 1, -1):
        text = _text(scanned, entries, screen.columns if screen else _WIDTH_OF_A_PIPE, page)
        if not screen or _height(text, screen.columns) < screen.lines:
            break
    return text


def as_json(scanned: ScanResult) -> dict[str, Any]:
    forks = scanned.forks
    return {
        "repository": scanned.repository,
        "days": scanned.window.days,
        "runs": len(scanned.runs),
        "red_jobs": scanned.red_jobs,
        "tests": [verdicts.as_json(verdict) for verdict in scanned.tests],
        "jobs": [job_flakes.as_json(flake) for flake in scanned.overview.job_flakes.worst],
        "lost": {"jobs": scanned.lost_jobs, "minutes": round(scanned.lost_minutes, 1)},
        "forks": {
            "runs": scanned.fork_runs,
            "jobs": forks.jobs,
            "minutes": round(forks.minutes, 1),
            "known": forks.known,
        },
        "reruns": [
            {"run_id": status.run.id, "url": status.url, "reason": rerun.reason}
            for status, rerun in scanned.reruns
        ],
        "complete": scanned.is_whole,
        "unread_runs": scanned.unread_runs,
        "warnings": [
            *_unfinished(scanned),
            *_unexplained(scanned),
            *(problem.text for problem in scanned.problems),
        ],
    }


def for_page(scanned: ScanResult) -> dict[str, Any]:
    return {
        "scanned": scanned,
        "now": scanned.overview.at,
        "extent": _extent(scanned),
        "unfinished": list(_unfinished(scanned)),
        "finding": _finding(scanned),
        "notes": [*_unexplained(scanned), *_forks(scanned), *_reruns(scanned)],
        "next_step": _next_step(scanned),
    }


def lists(scanned: ScanResult) -> dict[str, Sequence[object]]:
    return {
        "tests": scanned.flaky,
        "job_flakes": scanned.overview.job_flakes.worst,
        "suspects": scanned.suspects,
        "broken": scanned.broken,
    }


def _text(scanned: ScanResult, entries: int, width: int, page: Path | None) -> str:
    def prose(*sentences: str) -> list[str]:
        room = min(width, _WIDTH_OF_PROSE)
        rows = (wrap(line(text), room, break_long_words=False, break_on_hyphens=False) for text in sentences)
        return [row for wrapped in rows for row in wrapped]

    tests = list(map(_test_entry, scanned.flaky))
    jobs = list(map(_job_entry, scanned.overview.job_flakes.worst))
    jobs_shown = min(len(jobs), max(1, entries // 3, entries - len(tests)))
    tests_shown = entries - jobs_shown
    more = tests[tests_shown:] or jobs[jobs_shown:] or scanned.problems[_MOST_PROBLEMS:]
    rest = [f"It is all in {page}."] if page else ["Add --html FILE to see it all."] if more else []
    parts = [
        prose(f"{scanned.repository}: {_extent(scanned)}", *_unfinished(scanned), _finding(scanned)),
        _section("Flaky tests", tests, tests_shown, width),
        _section("Job flakes", jobs, jobs_shown, width),
        [
            *(cut(line(note), width) for note in _other_tests(scanned)),
            *prose(*_unexplained(scanned), *_forks(scanned), *_reruns(scanned)),
            *(cut(line(note), width) for note in _problems(scanned)),
        ],
        prose(" ".join([f"Next: {_next_step(scanned)}", *rest])),
    ]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _height(text: str, width: int) -> int:
    return sum(1 + max(len(row) - 1, 0) // width for row in text.split("\n"))


def _section(heading: str, entries: Sequence[_Entry], shown: int, width: int) -> list[str]:
    if not entries:
        return []
    count = f"the worst {shown} of {len(entries):,}" if entries[shown:] else str(len(entries))
    rows = [f"{heading} ({count})"]
    for times, title, error, url in entries[:shown]:
        rows.append(cut(line(f"{times:3}x {title}"), width))
        rows += [cut(line(f"     {error}"), width)] if error else []
        # A cut link would lead nowhere, so a long one gives up its indent.
        rows += [line(" " * min(5, width - len(url)) + url)] if url else []
    return rows


def _test_entry(verdict: Verdict) -> _Entry:
    error = headline(verdict.flake_message)
    return _Entry(verdict.score, str(verdict.test), error, verdict.flakes[-1].job.url)


def _job_entry(flake: JobFlake) -> _Entry:
    where = job_flakes.jobs(flake)
    title = f'"{cut(flake.step, 60)}" in {where}' if flake.step else where
    return _Entry(len(flake.proofs), title, flake.error, flake.proofs[-1].failed.url)


def _extent(scanned: ScanResult) -> str:
    forks = f", {scanned.fork_runs:,} of them from forks" if scanned.fork_runs else ""
    return f"{counted(len(scanned.runs), 'run')} in the last {span(scanned.window)}{forks}."


def _unfinished(scanned: ScanResult) -> Iterator[str]:
    if scanned.is_whole:
        return
    left = [f"Still unread: {counted(scanned.unread_runs, 'run')}."] if scanned.unread_runs else []
    if scanned.listed_from:
        left.append(f"Runs before {scanned.listed_from:%Y-%m-%d %H:%M} UTC are not yet listed.")
    yield " ".join(filter(None, ["This scan is incomplete.", scanned.progress.stopped, *left]))


def _has_flakes(scanned: ScanResult) -> bool:
    return bool(scanned.flaky or scanned.overview.job_flakes.worst)


def _finding(scanned: ScanResult) -> str:
    if scanned.lost_jobs:
        minutes = counted(round(scanned.lost_minutes), "CI minute")
        red = counted(scanned.red_jobs, "red job")
        return f"Flakes caused {scanned.lost_jobs:,} of {red}, and cost {minutes}."
    if _has_flakes(scanned):
        return "There are flakes, but no job is proved to have failed on them alone."
    return f"No flake was proved. {_why_none(scanned)}".strip()


def _why_none(scanned: ScanResult) -> str:
    failed, re_run = scanned.count(Worth.FAILED), scanned.count(Worth.RE_RUN)
    if not scanned.is_whole:
        return ""
    if not scanned.runs:
        return "GitHub Actions ran nothing here, and scan reads no other CI."
    if not any(status.run.trusted for status in scanned.runs):
        return "No run was on the repository's own branches, and only those are evidence."
    if re_run:
        return f"{counted(re_run, 'run')} had a re-run, but no log or report there shows a flake."
    if failed:
        return f"{counted(failed, 'run')} failed and none was re-run, so nothing tells a flake from a bug."
    return "No run failed on the repository's own branches."


def _other_tests(scanned: ScanResult) -> Iterator[str]:
    for kind, tests in (("Suspected, not proved", scanned.suspects), ("Broken on trunk", scanned.broken)):
        if tests:
            yield f"{kind} ({len(tests):,}): {', '.join(verdict.test.name for verdict in tests)}"


def _forks(scanned: ScanResult) -> Iterator[str]:
    forks = scanned.forks
    if forks.jobs:
        cost = f"{counted(forks.jobs, 'red job')} ({counted(round(forks.minutes), 'minute')})"
        known = f"{forks.known:,} were these flakes" if forks.known else "a fork proves no flake"
        yield f"In forks, {cost} passed on a re-run; {known}."


def _reruns(scanned: ScanResult) -> Iterator[str]:
    if scanned.reruns:
        yield f"Knowing this, the bot would have re-run {counted(len(scanned.reruns), 'failed run')}."


def _unexplained(scanned: ScanResult) -> Iterator[str]:
    if scanned.unexplained_jobs:
        jobs = counted(scanned.unexplained_jobs, "red job")
        yield f"Not counted: {jobs} that passed on a re-run, for no proved cause."


def _problems(scanned: ScanResult) -> Iterator[str]:
    for problem in scanned.problems[:_MOST_PROBLEMS]:
        yield f"Not read ({problem.times:,}x): {problem.text}"


def _next_step(scanned: ScanResult) -> str:
    if not scanned.is_whole:
        return "scan again, and it goes on where it stopped."
    if _has_flakes(scanned):
        return "run `flakewarden init` in a clone to set up the bot. CI needs no change."
    if scanned.count(Worth.FAILED):
        return "re-run the failed jobs that you suspect, and scan again."
    return f"look further back, with --days {min(scanned.window.days * 4, 400)}."
