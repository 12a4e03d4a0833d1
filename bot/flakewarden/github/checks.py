"""Our check run on a commit."""

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api
from flakewarden.github.tracker import may_be

NAME = "flakewarden"


class _App(BaseModel):
    slug: str = ""


class _Output(BaseModel):
    title: str | None = None
    summary: str | None = None


class _Check(BaseModel):
    id: int
    external_id: str | None = None
    conclusion: str | None = None
    output: _Output = _Output()
    app: _App | None = None


class _Checks(BaseModel):
    check_runs: list[_Check]


_CHECKS = TypeAdapter(_Checks)


class Checks:
    def __init__(self, api: Api, repository: str, login: str) -> None:
        self._api, self._path, self._login = api, f"/repos/{repository}", login

    @property
    def allowed(self) -> bool:
        """Only an App's token may write one, and that of a workflow is an App's."""
        return self._login.endswith("[bot]")

    def keep(self, sha: str, conclusion: str | None, *, title: str, summary: str) -> bool:
        """Make the check say this; with no conclusion, that it is in progress. Whether that took a write."""
        reply = self._api.page(f"{self._path}/commits/{sha}/check-runs", {"check_name": NAME})
        ours = filter(self._is_ours, reply.as_(_CHECKS).check_runs)
        old = max(ours, key=lambda check: check.id, default=None)
        output = _Output(title=title, summary=summary)
        if old and (old.conclusion, old.output) == (conclusion, output):
            return False
        state = {"status": "completed", "conclusion": conclusion} if conclusion else {"status": "in_progress"}
        fields = {**state, "output": output.model_dump()}
        # One that has ended is not taken up again: the newest of a name is the one that counts.
        if old and (conclusion or not old.conclusion):
            self._api.write("PATCH", f"{self._path}/check-runs/{old.id}", fields)
        else:
            identity = {"name": NAME, "head_sha": sha, "external_id": self._login}
            self._api.write("POST", f"{self._path}/check-runs", identity | fields)
        return True

    def _is_ours(self, check: _Check) -> bool:
        """A job of the same name is a check run too, and only its own App may edit one."""
        author = f"{check.app.slug}[bot]" if check.app else ""
        return check.external_id == self._login and may_be(self._login, author)
