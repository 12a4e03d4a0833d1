"""What goes on each page."""

from itertools import groupby

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse

from flakewarden.context import StoredRepo, Warden
from flakewarden.db.repositories import RepositoryRow
from flakewarden.insights import grid
from flakewarden.insights.details import details_of
from flakewarden.insights.overview import Overview
from flakewarden.insights.overview_cache import OverviewCache
from flakewarden.insights.period import period_of
from flakewarden.insights.search import Search
from flakewarden.issues.repeat import repeat_command
from flakewarden.model.identity import TestId
from flakewarden.quarantine import issue_cache
from flakewarden.web.dashboard.dates import dates_of
from flakewarden.web.dashboard.paging import page_of
from flakewarden.web.dashboard.rendering import redirect, refusal, render

ROWS = 20
COMMITS = 30


class Pages:
    def __init__(self, warden: Warden, overviews: OverviewCache) -> None:
        self._warden, self._overviews = warden, overviews

    def home(self, request: Request) -> Response:
        stored = self._warden.storage.repositories.current()
        if len(stored) == 1:
            return redirect(request, f"repos/{stored[0].name}")
        page = page_of(request, "repositories", stored, ROWS)
        disabled = {repository.name: self._count_disabled(repository) for repository in page.items}
        return render(request, "home.html", {"page": page, "disabled": disabled, "now": self._warden.clock()})

    def repository(self, request: Request) -> Response:
        repo = self._repo(request)
        overview = self._overviews.overview(repo)
        search = Search(request.query_params.get("q", ""), repo.policy.platforms)
        dates = dates_of(request, overview.first_whole_day, overview.today)
        is_in_window = dates.first >= overview.first_whole_day
        covering = overview if is_in_window else self._overviews.of_all_kept(repo)
        period = period_of(covering, dates.first, dates.last)
        lists = search.lists(repo, overview)
        lists["recovered"] = [] if search.text else period.recoveries
        lists["problems"] = overview.health.problems
        pages = {key: page_of(request, key, items, ROWS) for key, items in lists.items()}
        values = {
            "search": search,
            "period": period,
            "date_problem": dates.problem,
            "test_count": repo.store.count_tests(),
        }
        return render(request, "repository.html", _about(repo, overview) | values | pages)

    def test(self, request: Request) -> Response:
        repo, query = self._repo(request), request.query_params
        test = TestId(query.get("suite", ""), query.get("name", ""), query.get("scope", ""))
        overview = self._overviews.overview(repo)
        details = details_of(repo, overview, test)
        if details is None:
            text = f'No stored report or open issue has the test "{test}". Search for part of its name.'
            return refusal(request, 404, "No such test", text, repository=repo.name)
        history, timeline = details.history, details.timeline
        trunk = details.window & timeline.trunk
        all_branches = "branches" in query or not history.reported & trunk
        jobs = details.window if all_branches else trunk
        commits = page_of(request, "commits", grid.commits(history, timeline, jobs), COMMITS)
        days = groupby(run.created_at.date() for run in commits.items)
        values = {
            "details": details,
            "repeat": repeat_command(test, details.fix_hints),
            "all_branches": all_branches,
            "commits": commits,
            "commits_by_day": [(day, len(list(runs))) for day, runs in days],
            "rows": grid.rows(history, timeline, jobs, commits.items),
            "flakes": page_of(request, "flakes", details.verdict.flakes[::-1], ROWS),
            "variants": page_of(request, "variants", details.variants, ROWS),
        }
        return render(request, "test.html", _about(repo, overview) | values)

    def _repo(self, request: Request) -> StoredRepo:
        name = "{owner}/{repo}".format_map(request.path_params)
        if self._warden.storage.repositories.find(name) is None:
            raise HTTPException(
                404, f"Nothing is stored for {name}. Check the name, or wait for its first sync."
            )
        return self._warden.stored(name)

    def _count_disabled(self, repository: RepositoryRow) -> int | None:
        if not repository.issues_read_at:
            return None
        issues = issue_cache.cached_issues(self._warden.stored(repository.name)).issues
        return sum(bool(entry.platforms) for issue in issues if issue.is_open for entry in issue.entries)


def api_reference(request: Request) -> Response:
    """FastAPI's own page would run a script from another site."""
    return render(request, "reference.html", request.app.openapi())


def api_description(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


def _about(repo: StoredRepo, overview: Overview) -> dict[str, object]:
    return {
        "repository": repo.name,
        "policy": repo.policy,
        "now": repo.clock(),
        "overview": overview,
        "stored": repo.store.repository(),
    }
