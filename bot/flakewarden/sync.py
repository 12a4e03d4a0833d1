"""One sync of one repository: pull, then reconcile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from flakewarden.advise import Advised
from flakewarden.db.repositories import Repositories
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import GitHubError, RateLimitedError
from flakewarden.publish import publish
from flakewarden.pull import OnProgress, pull
from flakewarden.read_run import Pulled
from flakewarden.reconcile import Reconciled, reconcile
from flakewarden.workspace import Online, Warden
from flakewarden.writer import Applied, Fate


@dataclass
class Synced:
    repository: str
    dry_run: bool = False
    pulled: Pulled | None = None
    reconciled: Reconciled | None = None
    published: bool = False
    errors: list[FlakewardenError] = field(default_factory=list)

    @property
    def applied(self) -> list[Applied]:
        return self.reconciled.applied if self.reconciled else []

    @property
    def advised(self) -> Advised:
        return self.reconciled.advised if self.reconciled else Advised()

    @property
    def went_well(self) -> bool:
        """For the results, the issues and the list. Pull requests keep their own record of what is owed."""
        return not self.errors and all(it.fate is not Fate.FAILED for it in self.applied)

    @property
    def exit_status(self) -> int:
        failed = not self.went_well or bool(self.advised.errors)
        return max([int(failed), *(error.exit_status for error in self.errors)])


def sync(
    warden: Warden, name: str, *, dry_run: bool = False, on_progress: OnProgress = lambda done, total: None
) -> Synced:
    """Never raises an expected failure, so that one repository cannot stop another."""
    synced = Synced(name, dry_run)
    try:
        with connect(warden, synced) as space:
            synced.pulled = pull(space, on_progress)
            conclude(space, synced)
    except FlakewardenError as error:
        synced.errors.append(error)
    return synced


@contextmanager
def connect(warden: Warden, synced: Synced) -> Iterator[Online]:
    """To the repository that `synced` names, which may have another name by now."""
    with warden.online(synced.repository) as space:
        if space.name != synced.repository:
            Repositories(warden.database).redirect(synced.repository, space.name)
            synced.repository = space.name
        yield space


def conclude(space: Online, synced: Synced) -> None:
    """What follows the reading: reconcile, publish, and note how recent a state all went well for."""
    synced.errors += [space.policy_error] if space.policy_error else []
    listed_at = space.store.repository().runs_listed_at
    try:
        synced.reconciled = reconcile(space, dry_run=synced.dry_run or space.remote.info.archived)
    except RateLimitedError:
        # If reading stopped there too, it made headway, and the summary already says so.
        if not (synced.pulled and synced.pulled.stopped):
            raise
    if space.remote.info.archived:
        synced.errors.append(
            GitHubError(f"{space.name} is archived, so its issues cannot change. Stop syncing it.")
        )
    elif synced.reconciled and not synced.dry_run:
        synced.published = publish(space)
    if synced.reconciled and synced.went_well:
        space.store.update(synced_at=listed_at)
