"""One sync of one repository: pull, then reconcile."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_loop import OnProgress, pull
from flakewarden.context import ConnectedRepo, Warden
from flakewarden.db.repositories import Repositories
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import GitHubError, RateLimitedError
from flakewarden.pull_requests.advise import advise
from flakewarden.pull_requests.messenger import Advised
from flakewarden.quarantine import issue_cache, writer
from flakewarden.quarantine.deciding import gather
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.quarantine.publish import publish
from flakewarden.quarantine.reruns.stage import Reran, rerun
from flakewarden.quarantine.writer import Applied, Fate
from flakewarden.rules.decide import decide
from flakewarden.rules.verdicts import Decision

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reconciled:
    known: KnownIssues  # before the actions
    decision: Decision
    applied: list[Applied]
    advised: Advised = field(default_factory=Advised)
    reran: Reran = field(default_factory=Reran)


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
    def reran(self) -> Reran:
        return self.reconciled.reran if self.reconciled else Reran()

    @property
    def went_well(self) -> bool:
        """For the results, the issues and the list. Pull requests keep their own record of what is owed."""
        return not self.errors and all(it.fate is not Fate.FAILED for it in self.applied)

    @property
    def exit_status(self) -> int:
        failed = not self.went_well or bool(self.advised.errors or self.reran.errors)
        return max([int(failed), *(error.exit_status for error in self.errors)])


def sync(
    warden: Warden, name: str, *, dry_run: bool = False, on_progress: OnProgress = lambda done, total: None
) -> Synced:
    """Never raises, so that one repository cannot stop another."""
    synced = Synced(name, dry_run)
    with containing_errors(synced, f"The sync of {name}"), connect(warden, synced) as repo:
        synced.pulled = pull(repo, repo.remote.actions, on_progress)
        conclude(repo, synced)
    return synced


@contextmanager
def containing_errors(synced: Synced, work: str) -> Iterator[None]:
    """Any error ends the block, and goes no further than `synced`. The log gets a bug's traceback."""
    try:
        yield
    except FlakewardenError as error:
        synced.errors.append(error)
    except OSError as error:
        cure = "Check the permissions and the free space of TMPDIR, and of the database's folder."
        synced.errors.append(FlakewardenError(f"A file cannot be read or written: {error}. {cure}"))
    except Exception:
        log.exception("%s failed unexpectedly.", work, extra={"repository": synced.repository})
        synced.errors.append(FlakewardenError(f"{work} met a bug in flakewarden. Please report it."))


@contextmanager
def connect(warden: Warden, synced: Synced) -> Iterator[ConnectedRepo]:
    """To the repository that `synced` names, which may have another name by now."""
    with warden.connected(synced.repository) as repo:
        if repo.name != synced.repository:
            Repositories(warden.database).redirect(synced.repository, repo.name)
            synced.repository = repo.name
        yield repo


def conclude(repo: ConnectedRepo, synced: Synced) -> None:
    """What follows the reading: reconcile, publish, and note how recent a state all went well for."""
    synced.errors += [repo.policy_error] if repo.policy_error else []
    listed_at = repo.store.repository().runs_listed_at
    try:
        synced.reconciled = reconcile(repo, dry_run=synced.dry_run or repo.remote.info.archived)
    except RateLimitedError:
        # If reading stopped there too, it made headway, and the summary already says so.
        if not (synced.pulled and synced.pulled.stopped):
            raise
    if repo.remote.info.archived:
        synced.errors.append(
            GitHubError(f"{repo.name} is archived, so its issues cannot change. Stop syncing it.")
        )
    elif synced.reconciled and not synced.dry_run:
        synced.published = publish(repo)
    if synced.reconciled and synced.went_well:
        repo.store.update(synced_at=listed_at)


def reconcile(repo: ConnectedRepo, *, dry_run: bool = False) -> Reconciled:
    with repo.store.writer_lock():
        known, now = issue_cache.refresh(repo), repo.clock()
        evidence = gather(repo, known.issues, now)
        decision = decide(evidence, known.issues, repo.policy, now)
        # What a wrong policy file meant to say may be just what would forbid an action.
        hold_back = dry_run or repo.policy_error is not None
        applied = writer.apply(repo, decision.actions, known.raw, dry_run=hold_back)
        reran = rerun(repo, evidence, decision.verdicts, known.issues, dry_run=hold_back)
        advised = Advised() if hold_back else advise(repo, evidence, decision.verdicts)
        return Reconciled(known, decision, applied, advised, reran)
