"""What goes on each page."""

from collections.abc import Sequence
from itertools import groupby

from fastapi import Request, Response

from flakewarden import mirror
from flakewarden.db.repositories import Repositories, Repository
from flakewarden.errors import FlakewardenError
from flakewarden.issues.repeat import repeat_command
from flakewarden.survey import grid
from flakewarden.survey.dossier import dossier
from flakewarden.survey.keeper import Keeper
from flakewarden.survey.overview import Overview
from flakewarden.survey.search import Search
from flakewarden.triage.identity import TestId
from flakewarden.web.dashboard.paging import page_of
from flakewarden.web.dashboard.rendering import redirect, refusal, render
from flakewarden.workspace import Warden, Workspace

ROWS = 20
COMMITS = 30


class NotFoundError(FlakewardenError):
    pass


class Pages:
    def __init__(self, warden: Warden, keeper: Keeper) -> None:
        self._warden, self._keeper = warden, keeper

    def home(self, request: Request) -> Response:
        stored = Repositories(self._warden.database).current()
        if len(stored) == 1:
            return redirect(request, f"repos/{stored[0].name}")
        page = page_of(request, "repositories", stored, ROWS)
        disabled = {it.name: self._count_disabled(it) for it in page.items}
        return render(request, "home.html", {"page": page, "disabled": disabled, "now": self._warden.clock()})

    def repository(self, request: Request) -> Response:
        space = self._space(request)
        overview, search = self._keeper.overview(space), Search(request.query_params.get("q", ""))
        lists: dict[str, Sequence[object]] = {
            "disabled": [it for it in overview.disabled if search.finds(it.verdict.test, it.issue)],
            "suspects": [it for it in overview.suspects if search.finds(it.test)],
            "broken": [it for it in overview.broken if search.finds(it.test)],
            "jobs": [
                it for it in overview.job_issues if it.job and search.finds(TestId("", it.job.name), it)
            ],
            "others": search.others(space, overview),
            "problems": overview.health.problems,
        }
        values = {
            "search": search,
            "synced_at": space.store.repository().synced_at,
            "test_count": len(space.store.tests()),
        }
        pages = {key: page_of(request, key, items, ROWS) for key, items in lists.items()}
        return render(request, "repository.html", _about(space, overview) | values | pages)

    def test(self, request: Request) -> Response:
        space, query = self._space(request), request.query_params
        test = TestId(query.get("suite", ""), query.get("name", ""))
        overview = self._keeper.overview(space)
        found = dossier(space, overview, test)
        if found is None:
            text = f'No stored report or open issue has the test "{test}". Search for part of its name.'
            return refusal(request, 404, "No such test", text, repository=space.name)
        history, timeline = found.history, found.timeline
        trunk = found.window & timeline.trunk
        branches = "branches" in query or not (history.ran | history.skipped) & trunk
        jobs = found.window if branches else trunk
        commits = page_of(request, "commits", grid.commits(history, timeline, jobs), COMMITS)
        values = {
            "dossier": found,
            "repeat": repeat_command(test, found.clues),
            "branches": branches,
            "commits": commits,
            "dates": [
                (day, len(list(runs)))
                for day, runs in groupby(run.created_at.date() for run in commits.items)
            ],
            "flakes": page_of(request, "flakes", found.verdict.flakes[::-1], ROWS),
            "rows": grid.rows(history, timeline, jobs, commits.items),
            "variants": page_of(request, "variants", found.variants, ROWS),
        }
        return render(request, "test.html", _about(space, overview) | values)

    def _space(self, request: Request) -> Workspace:
        name = "{owner}/{repo}".format_map(request.path_params)
        if Repositories(self._warden.database).find(name) is None:
            raise NotFoundError(f"Nothing is stored for {name}. Check the name, or wait for its first sync.")
        return self._warden.offline(name)

    def _count_disabled(self, repository: Repository) -> int:
        issues = mirror.stored_ledger(self._warden.offline(repository.name)).issues
        return sum(bool(entry.platforms) for issue in issues if issue.is_open for entry in issue.entries)


def _about(space: Workspace, overview: Overview) -> dict[str, object]:
    return {"repository": space.name, "policy": space.policy, "now": space.clock(), "overview": overview}
