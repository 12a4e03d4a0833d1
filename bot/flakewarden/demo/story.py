"""What happens in the demo. Each step goes on until the bot's own decision ends it."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from flakewarden.context import Warden
from flakewarden.demo.ci import Ci, Ran
from flakewarden.demo.fortnight import DAYS, Fortnight
from flakewarden.demo.terminal import Terminal
from flakewarden.errors import FlakewardenError
from flakewarden.model.wording import counted
from flakewarden.quarantine import issue_cache, queries
from flakewarden.rules.verdicts import Kind, Verdict
from flakewarden.sandbox import Sandbox
from flakewarden.sync import Synced, sync
from flakewarden.views import summary, verdicts

REPOSITORY = "acme/shop"
_FLAKY = "test_thumbnails"
_MOST_STEPS = 30


class Story:
    def __init__(self, folder: Path, github: Sandbox, warden: Warden, screen: Terminal) -> None:
        self._github, self._warden, self._screen = github, warden, screen
        self._repository = github.add_repository(REPOSITORY)
        self._ci = Ci(folder, github, self._repository)
        self._synced = self._sync()

    def tell(self) -> None:
        self._screen.chapter(
            "flakewarden demo",
            "Real: pytest, the plugin, the reports, SQLite, and the sync that production runs.\n"
            "Simulated: GitHub (a local sandbox), the platforms' names (cpu and gpu) and the clock.",
        )
        self._find()
        self._forgive()
        self._catch()
        self._close()

    def fill_dashboard(self) -> None:
        self._screen.chapter(
            "5. Two busier weeks",
            "Invented, to fill the dashboard: more tests, on four platforms, whose reports come from dice.\n"
            "The same sync reads them each day, and every issue and verdict is its own.",
        )
        fortnight = Fortnight(self._github, self._repository, self._sync)
        for day in range(DAYS):
            fortnight.play_day(self._disabled())
            self._synced = self._sync()
            disabled = counted(len(self._disabled()["tests"]), "test")
            self._screen.line(f"  day {day + 1:<6} {disabled} disabled")

    def part(self) -> None:
        self._screen.chapter("Try it on your own repository", "flakewarden scan OWNER/NAME")

    def invite(self, dashboard: str) -> None:
        self._screen.chapter(
            "Look around",
            f"Dashboard: {dashboard}\nIssues:    {self._repository.html_url}/issues\n"
            "Press Ctrl-C to stop. Nothing is left behind.",
        )

    def _find(self) -> None:
        self._screen.chapter(
            "1. A flaky test and a broken one",
            f"{_FLAKY} fails now and then on gpu. The second commit really breaks test_discount.",
        )
        self._push()
        self._ci.edit("(100 - percent)", "(100 + percent)")
        self._until(self._push, lambda: any(verdict.score == 2 for verdict in self._decided()))
        self._show_sync()
        self._until(self._push, lambda: self._did(Kind.OPEN))
        self._show_sync()
        issue = self._repository.issues[1]
        self._screen.issue(f"#1 {issue.title}  [{', '.join(issue.labels)}]", issue.body)

    def _forgive(self) -> None:
        self._screen.chapter(
            "2. The flake is forgiven",
            "The broken test was left on, so someone mends it. The flaky one is muted on gpu:\n"
            "it still runs, and when it fails the plugin tries it again.",
        )
        self._ci.edit("(100 + percent)", "(100 - percent)")
        self._until(self._push, lambda: any(result.muted for result in self._on_gpu.report.results.values()))
        self._show_pytest()

    def _catch(self) -> None:
        self._screen.chapter(
            "3. A real bug in the same test is caught",
            "A commit breaks thumbnails on gpu, where only the muted test can notice. The next reverts it.",
        )
        self._ci.edit("batch=1", "batch=0")
        self._push()
        self._show_pytest()
        self._ci.edit("batch=0", "batch=1")
        self._push()

    def _close(self) -> None:
        self._screen.chapter(
            "4. The fix is proved",
            "Each night a rerun-disabled job repeats the test on gpu, and sees it flake.\n"
            "Then a fix lands. No one touches the issue.",
        )
        self._nightly()
        self._show_why()
        self._ci.edit("done.reverse()", "done.sort()")
        self._push()
        self._until(self._nightly, lambda: self._did(Kind.CLOSE))
        self._show_sync()
        issue = self._repository.issues[1]
        self._screen.line(
            f"Issue #1 is {issue.state}, and {len(self._disabled()['tests'])} tests are disabled."
        )

    def _until(self, step: Callable[[], None], reached: Callable[[], bool]) -> None:
        for _ in range(_MOST_STEPS):
            step()
            if reached():
                return
        raise FlakewardenError(f"The demo lost its way, which is a bug.\n{summary.as_text(self._synced)}")

    def _push(self) -> None:
        self._github.advance(timedelta(hours=3))
        jobs = self._ci.push(self._disabled())
        self._on_gpu = next(job for job in jobs if job.platform == "gpu")
        self._ran(f"commit {self._ci.commits}", jobs)

    def _nightly(self) -> None:
        self._github.advance(timedelta(days=1))
        self._ran("nightly", self._ci.nightly(self._disabled()))

    def _ran(self, label: str, jobs: list[Ran]) -> None:
        self._screen.line(f"  {label:10} " + "".join(f"{_described(job):36}" for job in jobs).rstrip())
        self._synced = self._sync()

    def _sync(self) -> Synced:
        synced = sync(self._warden, REPOSITORY)
        if failures := summary.failures(synced):
            raise FlakewardenError(failures[0])
        return synced

    def _disabled(self) -> dict[str, Any]:
        repo = self._warden.stored(REPOSITORY)
        return queries.export(repo, issue_cache.cached_issues(repo))

    def _decided(self) -> tuple[Verdict, ...]:
        return self._synced.reconciled.decision.verdicts if self._synced.reconciled else ()

    def _did(self, kind: Kind) -> bool:
        return any(applied.action.kind is kind for applied in self._synced.applied)

    def _show_sync(self) -> None:
        self._screen.command("flakewarden sync", summary.as_text(self._synced))

    def _show_pytest(self) -> None:
        _, _, section = self._on_gpu.output.partition("= flakewarden =")
        listed = next(line for line in section.splitlines() if _FLAKY in line)
        self._screen.command("pytest  # on gpu", listed.strip().partition("  ")[0])

    def _show_why(self) -> None:
        repo = self._warden.stored(REPOSITORY)
        known = issue_cache.cached_issues(repo)
        text = verdicts.as_text(queries.why(repo, known.issues, _FLAKY).verdicts[0], known)
        self._screen.command(f"flakewarden why {_FLAKY} | head -3", "\n".join(text.splitlines()[:3]))


def _described(job: Ran) -> str:
    results = job.report.results
    if job.report.rerun_disabled:
        counts = (f"{result.passes} passed, {result.failures} failed" for result in results.values())
        return f"{job.name}: {'; '.join(counts)}"
    failed = {test.name: result for test, result in results.items() if result.failures}
    notes = [f"forgives {name}" if result.muted else name for name, result in failed.items()]
    return f"{job.platform} {'green' if job.green else 'RED'}{': ' if notes else ''}{', '.join(notes)}"
