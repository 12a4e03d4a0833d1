"""Files in the repository."""

import base64
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api
from flakewarden.github.errors import BlockedError, GitHubError, GoneError, UnavailableError


class _Object(BaseModel):
    sha: str
    content: str = ""
    encoding: str = "base64"  # "none" past 1 MB, and then there is no content


_OBJECT = TypeAdapter(_Object)
_CURES = {
    **dict.fromkeys((403, 404), "It needs the permission contents: write."),
    **dict.fromkeys(
        (409, 422), "The next sync tries again. If it fails too, exempt the branch from your rules."
    ),
}


@dataclass(frozen=True)
class RepositoryFile:
    content: bytes
    sha: str


class Contents:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._path = api, f"/repos/{repository}"

    def file(self, path: str, branch: str | None = None) -> RepositoryFile | None:
        try:
            found = self._api.get(self._url(path), {"ref": branch} if branch else None).as_(_OBJECT)
        except GoneError:
            return None
        if found.encoding == "none":
            found = self._api.get(f"{self._path}/git/blobs/{found.sha}").as_(_OBJECT)
        return RepositoryFile(base64.b64decode(found.content), found.sha)

    def put(
        self, path: str, text: str, *, branch: str, message: str, replaces: RepositoryFile | None
    ) -> None:
        """Commit one file. A branch that does not exist starts with no history."""
        try:
            self._commit(path, text, branch, message, replaces)
        except (BlockedError, UnavailableError):
            raise
        except GitHubError as error:
            cure = _CURES.get(error.status or 0, "")
            raise GitHubError(
                f"{path} was not written to {branch}. {error} {cure}".strip(), error.status
            ) from None

    def _commit(
        self, path: str, text: str, branch: str, message: str, replaces: RepositoryFile | None
    ) -> None:
        if replaces or self.has_branch(branch):
            fields = {
                "message": message,
                "content": base64.b64encode(text.encode()).decode(),
                "branch": branch,
            }
            self._api.write("PUT", self._url(path), fields | ({"sha": replaces.sha} if replaces else {}))
            return
        entry = {"path": path, "mode": "100644", "type": "blob", "content": text}
        tree = self._create("trees", tree=[entry])
        commit = self._create("commits", message=message, tree=tree, parents=[])
        self._api.write("POST", f"{self._path}/git/refs", {"ref": f"refs/heads/{branch}", "sha": commit})

    def has_branch(self, branch: str) -> bool:
        try:
            self._api.get(f"{self._path}/git/ref/heads/{quote(branch)}")
        except GoneError:
            return False
        return True

    def _create(self, kind: str, **fields: object) -> str:
        return self._api.write("POST", f"{self._path}/git/{kind}", fields).as_(_OBJECT).sha

    def _url(self, path: str) -> str:
        return f"{self._path}/contents/{quote(path)}"
