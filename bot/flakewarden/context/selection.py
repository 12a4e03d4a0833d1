"""Which repositories the bot looks after, and which of them a command is about."""

from collections.abc import Sequence
from enum import Enum, auto

from flakewarden.context.credentials import Credentials
from flakewarden.context.storage import LazyStorage
from flakewarden.errors import ConfigError
from flakewarden.github.errors import GoneError
from flakewarden.model.policy import repository_name

# Where reports go when nothing names a repository: a try with no account.
LOCAL_REPOSITORY = "local/project"


class Newcomer(Enum):
    """What an App that names no repositories does about one that it has never stored."""

    REFUSE = auto()
    ASK_GITHUB = auto()
    ACCEPT = auto()  # GitHub has just shown that the App is installed there


class RepositorySelection:
    def __init__(self, configured: Sequence[str], storage: LazyStorage, credentials: Credentials) -> None:
        self._configured, self._storage, self._credentials = configured, storage, credentials

    def named(self, asked: Sequence[str] = ()) -> list[str]:
        """Those asked for, else those in the settings."""
        names = asked or self._configured
        return list({name.lower(): _checked(name) for name in names}.values())

    def known(self) -> list[str]:
        """Those named, else those in the database. GitHub is not asked."""
        return self.named() or [repository.name for repository in self._storage.repositories.current()]

    def to_sync(self, asked: Sequence[str] = ()) -> list[str]:
        """Those named, else all that the App is installed on. To have been tried once is not to be named."""
        self._credentials.require()
        app, named = self._credentials.app, self.named(asked)
        if app and not named:
            if installed := app.repositories():
                return installed
            raise ConfigError("The App is installed on no repository. Install it from its page on GitHub.")
        if on_github := [name for name in named if name != LOCAL_REPOSITORY]:
            return on_github
        raise ConfigError(
            "No repository is named. Pass --repo OWNER/NAME to `sync`, or set GITHUB_REPOSITORY, "
            "or `repositories` in the policy."
        )

    def one(self, asked: str | None, *, default: str | None = None) -> str:
        """The one repository that a command is about."""
        if asked:
            return _checked(asked)
        names = self.known() or ([default] if default else [])
        if not names and self._credentials.app:
            names = self._credentials.app.repositories()
        if len(names) == 1:
            return names[0]
        cause = (
            f"There are several repositories ({', '.join(names[:5])})" if names else "No repository is named"
        )
        raise ConfigError(f"{cause}. Pass --repo OWNER/NAME, or set GITHUB_REPOSITORY.")

    def present_name(self, name: str) -> str:
        """What the repository that has or once had this name is called now."""
        stored = self._storage.repositories.find(name)
        return stored.name if stored else name

    def follow_rename(self, name: str) -> bool:
        """Ask GitHub whether this is a stored repository's new name, and if so note it."""
        if not self._credentials.are_set:
            return False
        try:
            with self._credentials.remote(_checked(name)) as remote:
                info = remote.info
        except GoneError:
            return False
        if all(stored.github_id != info.id for stored in self._storage.repositories.all()):
            return False
        self._storage.repositories.ensure(info.full_name, info.id)
        return True

    def is_ours(self, present_name: str, newcomer: Newcomer) -> bool:
        """Whether it is named, if only by an old name. Where none is: whether it is stored or the App's."""
        wanted = present_name.lower()
        if named := self.named():
            if wanted in map(str.lower, named):
                return True
            return any(self.present_name(name).lower() == wanted for name in named)

        stored = self._storage.repositories.find(present_name)
        if stored and stored.name.lower() == wanted:
            return True
        app = self._credentials.app
        if newcomer is Newcomer.ASK_GITHUB:
            name = _checked(present_name)  # it becomes part of a URL
            return app is not None and app.covers(name)
        return app is not None and newcomer is Newcomer.ACCEPT


def _checked(name: str) -> str:
    try:
        return repository_name(name.strip())
    except ValueError as error:
        raise ConfigError(f"{error}.") from None
