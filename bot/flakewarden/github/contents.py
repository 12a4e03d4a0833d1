"""Files in the repository."""

import base64
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api
from flakewarden.github.errors import GitHubError, GoneError


class _Object(BaseModel):
    sha: str
    content: str = ""  # empty past 1 MB


_OBJECT = TypeAdapter(_Object)


@dataclass(frozen=True)
class File:
    content: bytes
    sha: str


class Contents:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._path = api, f"/repos/{repository}"

    def file(self, path: str, branch: str | None = None) -> File | None:
        try:
            found = self._api.get(self._url(path), {"ref": branch} if branch else None).as_(_OBJECT)
        except GoneError:
            return None
        return File(base64.b64decode(found.content), found.sha)

    def put(self, path: str, text: str, *, branch: str, message: str, replaces: File | None) -> None:
        """Commit one file. A branch that does not exist starts with no history."""
        if replaces or self._has_branch(branch):
            fields = {
                "message": message,
                "content": base64.b64encode(text.encode()).decode(),
                "branch": branch,
            }
            self._api.write("PUT", self._url(path), fields | ({"sha": replaces.sha} if replaces else {}))
            return
        entry = {"path": path, "mode": "100644", "type": "blob", "content": text}
        try:
            tree = self._create("trees", tree=[entry])
        except GoneError as error:
            raise GitHubError(
                f"{error} Let the token write the repository's contents.", error.status
            ) from None
        commit = self._create("commits", message=message, tree=tree, parents=[])
        self._api.write("POST", f"{self._path}/git/refs", {"ref": f"refs/heads/{branch}", "sha": commit})

    def _has_branch(self, branch: str) -> bool:
        try:
            self._api.get(f"{self._path}/git/ref/heads/{quote(branch)}")
        except GoneError:
            return False
        return True

    def _create(self, kind: str, **fields: object) -> str:
        return self._api.write("POST", f"{self._path}/git/{kind}", fields).as_(_OBJECT).sha

    def _url(self, path: str) -> str:
        return f"{self._path}/contents/{quote(path)}"
