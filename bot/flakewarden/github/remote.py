"""One repository on GitHub."""

from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.actions import Actions
from flakewarden.github.api import Api
from flakewarden.github.contents import Contents
from flakewarden.github.downloads import Downloader
from flakewarden.github.errors import GitHubError, GoneError
from flakewarden.github.tracker import ACTIONS_BOT, Tracker


class RepositoryInfo(BaseModel):
    id: int
    full_name: str
    default_branch: str
    archived: bool = False
    open_issues_count: int | None = None  # with pull requests


class _User(BaseModel):
    login: str


class _Permission(BaseModel):
    permission: str


_INFO, _USER = TypeAdapter(RepositoryInfo), TypeAdapter(_User)
_PERMISSION = TypeAdapter(_Permission)


class Remote:
    def __init__(self, api: Api, name: str) -> None:
        self.api = api
        try:
            self.info = api.get(f"/repos/{name}").as_(_INFO)
        except GoneError:
            raise GoneError(
                f"GitHub has no repository {name} that this token can see. "
                "Check the name, and that the token or App has access to it."
            ) from None
        # After a rename, reads of the old name are redirected and writes are not.
        self._path = f"/repos/{self.info.full_name}"
        self._downloader = Downloader(api)
        self.actions = Actions(api, self._downloader, self.info.full_name)
        self.contents = Contents(api, self.info.full_name)
        self.tracker = Tracker(api, self.info.full_name)

    def close(self) -> None:
        self._downloader.close()
        self.api.close()

    def count_open_issues(self) -> int:
        """With pull requests, and now: `info` is as old as the connection."""
        return self.api.get(self._path).as_(_INFO).open_issues_count or 0

    def login(self) -> str:
        """The user whom the token stands for."""
        if self.api.auth.token.startswith("ghs_"):  # an installation's, which GitHub would only refuse
            return ACTIONS_BOT
        try:
            return self.api.get("/user").as_(_USER).login
        except GitHubError as error:
            if error.status != 403:
                raise
            return ACTIONS_BOT

    def can_write(self, login: str, *, could_before: bool = False) -> bool:
        try:
            reply = self.api.get(f"{self._path}/collaborators/{quote(login, safe='')}/permission")
        except GoneError as error:
            # So GitHub answers for an App or a closed account. Any other 404 must not drop a writer's issues.
            if could_before and "is not a user" not in str(error):
                raise
            return False
        except GitHubError as error:
            if error.status != 403:
                raise
            raise GitHubError(
                f"The token may not see whether {login}, who opened a DISABLED issue, has write access. "
                "Use a token of someone who can push to the repository.",
                error.status,
            ) from None
        return reply.as_(_PERMISSION).permission in ("admin", "maintain", "write")
