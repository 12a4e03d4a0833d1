"""What goes on each page."""

from collections.abc import Sequence
from itertools import groupby

from fastapi import Request, Response

from flakewarden.context import StoredRepo, Warden
from flakewarden.db.repositories import Repositories, RepositoryRow
from flakewarden.errors import FlakewardenError
from flakewarden.insights import grid
from flakewarden.insights.details import details_of
from flakewarden.insights.overview import Overview
from flakewarden.insights.overview_cache import OverviewCache
from flakewarden.insights.period import period_of
from flakewarden.insights.search import MOST_FOUND, Search
from flakewarden.issues.repeat import repeat_command
from flakewarden.model.identity import TestId
from flakewarden.quarantine import issue_cache
from flakewarden.web.dashboard.dates import dates_of
from flakewarden.web.dashboard.paging import page_of
from flakewarden.web.dashboard.rendering import redirect, refusal, render

ROWS = 20
COMMITS = 30


class NotFoundError(FlakewardenError):
    pass


class Pages:
    def __init__(self, warden: Warden, overviews: OverviewCache) -> None:
        self._warden, self._overviews = warden, overviews

    def home(self, request: Request) -> Response:
        stored = Repositories(self._warden.database).current()
        if len(stored) == 1:
            return redirect(request, f"repos/{stored[0].name}")
        page = page_of(request, "repositories", stored, ROWS)
        disabled = {it.name: self._count_disabled(it) for it in page.items}
        return render(request, "home.html", {"page": page, "disabled": disabled, "now": self._warden.clock()})

    def repository(self, request: Request) -> Response:
        repo = self._repo(request)
        overview = self._overviews.overview(repo)
        search = Search(request.query_params.get("q", ""), repo.policy.platforms)
        # The window begins in the middle of a day, so whole days begin with the next.
        usual, today = overview.days[min(1, len(overview.days) - 1)].date, overview.days[-1].date
        dates = dates_of(request, usual, today)
        covering = overview if dates.first >= usual else self._overviews.of_all_kept(repo)
        period = period_of(covering, dates.first, dates.last)
        lists: dict[str, Sequence[object]] = {
            "disabled": [it for it in overview.disabled if search.finds(it.verdict.test, it.issue)],
            "suspects": [it for it in overview.suspects if search.finds_failing(it)],
            "broken": [it for it in overview.broken if search.finds_failing(it)],
            "failing": [it for it in overview.failing if search.finds_failing(it)],
            "recovered": [] if search.text else period.recoveries,
            "jobs": [
                it for it in overview.job_issues if it.job and search.finds(TestId("", it.job.name), it)
            ],
            "job_flakes": [
                it
                for it in overview.job_flakes.worst
                if search.finds(TestId(" ".join(it.job_names), it.step))
            ],
            "others": search.others(repo, overview),
            "problems": overview.health.problems,
        }
        values = {
            "search": search,
            "most_found": MOST_FOUND,
            "period": period,
            "date_problem": dates.problem,
            "test_count": repo.store.count_tests(),
        }
        pages = {key: page_of(request, key, items, ROWS) for key, items in lists.items()}
        return render(request, "repository.html", _about(repo, overview) | values | pages)

    def test(self, request: Request) -> Response:
        repo, query = self._repo(request), request.query_params
        test = TestId(query.get("suite", ""), query.get("name", ""), query.get("scope", ""))
        overview = self._overviews.overview(repo)
        found = details_of(repo, overview, test)
        if found is None:
            text = f'No stored report or open issue has the test "{test}". Search for part of its name.'
            return refusal(request, 404, "No such test", text, repository=repo.name)
        history, timeline = found.history, found.timeline
        trunk = found.window & timeline.trunk
        branches = "branches" in query or not (history.ran | history.skipped) & trunk
        jobs = found.window if branches else trunk
        commits = page_of(request, "commits", grid.commits(history, timeline, jobs), COMMITS)
        values = {
            "details": found,
            "repeat": repeat_command(test, found.fix_hints),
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
        return render(request, "test.html", _about(repo, overview) | values)

    def _repo(self, request: Request) -> StoredRepo:
        name = "{owner}/{repo}".format_map(request.path_params)
        if Repositories(self._warden.database).find(name) is None:
            raise NotFoundError(f"Nothing is stored for {name}. Check the name, or wait for its first sync.")
        return self._warden.stored(name)

    def _count_disabled(self, repository: RepositoryRow) -> int | None:
        if not repository.issues_read_at:
            return None
        issues = issue_cache.cached_issues(self._warden.stored(repository.name)).issues
        return sum(bool(entry.platforms) for issue in issues if issue.is_open for entry in issue.entries)


def _about(repo: StoredRepo, overview: Overview) -> dict[str, object]:
    return {
        "repository": repo.name,
        "policy": repo.policy,
        "now": repo.clock(),
        "overview": overview,
        "stored": repo.store.repository(),
    }
