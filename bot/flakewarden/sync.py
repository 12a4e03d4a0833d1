"""One sync of one repository: pull, then reconcile."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from flakewarden.collect.fix_logs import read_fix_logs
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_loop import OnProgress, no_progress, pull
from flakewarden.context import ConnectedRepo, Warden
from flakewarden.db.database import StorageError
from flakewarden.errors import FlakewardenError
from flakewarden.github.budget import Budget, Priority, Turn
from flakewarden.github.errors import BlockedError, GitHubError, OverBudgetError
from flakewarden.model.issues import LONG_AGO
from flakewarden.pull_requests.advise import advise
from flakewarden.pull_requests.messenger import Advised
from flakewarden.pull_requests.trials import pulls_with_fixes
from flakewarden.quarantine import issue_cache, writer
from flakewarden.quarantine.deciding import gather
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.quarantine.publish import publish
from flakewarden.quarantine.queries import fresh_issues
from flakewarden.quarantine.writer import Applied, Fate
from flakewarden.reruns.stage import Reran, rerun
from flakewarden.rules.decide import decide
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.verdicts import Decision

log = logging.getLogger(__name__)

_ALONE = Turn()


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
    budget: Budget | None = None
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
    def failure(self) -> str | None:
        """The first with the results, the issues or the list. Pull requests keep their own record."""
        refused = (f"An action failed. {each.error}" for each in self.applied if each.fate is Fate.FAILED)
        return next(chain(map(str, self.errors), refused), None)

    @property
    def exit_status(self) -> int:
        failed = bool(self.failure or self.advised.errors or self.reran.errors)
        return max([int(failed), *(error.exit_status for error in self.errors)])

    def wants(self, turn: Turn) -> bool:
        """Whether it ran short, and would get further in that turn."""
        if self.errors or not (self.budget and self.pulled and self.pulled.short_of):
            return False
        return self.budget.is_worth_another(turn, self.pulled.short_of)

    def followed_by(self, later: "Synced") -> "Synced":
        """A second turn of one sync. If it failed, the first one's decision stands."""
        if not (self.pulled and self.reconciled and later.pulled and later.reconciled):
            return replace(self, errors=later.errors)
        done = [] if self.dry_run else [each for each in self.applied if each.fate is Fate.DONE]
        asked = [] if self.dry_run else self.reran.asked
        reconciled = replace(
            later.reconciled,
            applied=done + later.applied,
            advised=replace(later.advised, told=self.advised.told + later.advised.told),
            reran=replace(later.reran, asked=asked + later.reran.asked),
        )
        pulled, published = self.pulled.followed_by(later.pulled), self.published or later.published
        return replace(later, pulled=pulled, reconciled=reconciled, published=published)


def sync_in_turns(
    warden: Warden,
    names: Sequence[str],
    *,
    dry_run: bool = False,
    showing_progress: Callable[[str], AbstractContextManager[OnProgress]] = lambda name: nullcontext(
        no_progress
    ),
) -> list[Synced]:
    """Each gets an equal share of the requests. Then those that ran short share what the others left."""
    stored = {name: warden.storage.repositories.find(name) for name in names}
    list_read_at = {name: (row and row.issues_read_at) or LONG_AGO for name, row in stored.items()}
    last_turn = {name: row and (row.starved_since or row.runs_listed_at) for name, row in stored.items()}

    def in_turn(order: Sequence[str]) -> Iterator[tuple[str, Turn]]:
        for done, name in enumerate(order, start=1):
            last = last_turn[name]
            yield name, Turn(waiting=len(order) - done, rested=warden.clock() - last if last else None)

    def take(name: str, turn: Turn) -> Synced:
        with showing_progress(name) as on_progress:
            return sync(warden, name, dry_run=dry_run, turn=turn, on_progress=on_progress)

    # If the requests do not reach to every list, the stalest go first.
    order = sorted(names, key=list_read_at.__getitem__)
    results = {name: take(name, turn) for name, turn in in_turn(order)}
    ran_short = [name for name in order[:-1] if (pulled := results[name].pulled) and pulled.is_short]
    for name, turn in in_turn(ran_short):
        if results[name].wants(turn):
            results[name] = results[name].followed_by(take(name, turn))
    return [results[name] for name in names]


def sync(
    warden: Warden,
    name: str,
    *,
    dry_run: bool = False,
    turn: Turn = _ALONE,
    on_progress: OnProgress = no_progress,
) -> Synced:
    """Never raises, so that one repository cannot stop another."""
    synced = Synced(name, dry_run)
    with containing_errors(warden, synced, f"The sync of {name}"), connect(warden, synced) as repo:
        if not repo.store.repository().issues_read_at:
            with suppress(GitHubError):  # it is met again below, and told
                fresh_issues(repo)  # the first time, this may cost more than is kept for it
        synced.budget = repo.remote.api.budget
        synced.budget.take_turn(turn)
        with listing_runs(repo, synced):
            synced.pulled = pull(repo, repo.remote.actions, on_progress)
        if synced.pulled:
            conclude(repo, synced)
    return synced


@contextmanager
def listing_runs(repo: ConnectedRepo, synced: Synced) -> Iterator[None]:
    """If the runs cannot be listed, nothing can be decided. People's changes to issues still count."""
    try:
        yield
    except GitHubError as error:
        if isinstance(error, BlockedError) and not isinstance(error, OverBudgetError):
            raise
        synced.errors.append(
            GitHubError(f"Nothing was decided for {repo.name}, as its runs could not be listed. {error}")
        )
        update_list(repo, synced)


def update_list(repo: ConnectedRepo, synced: Synced) -> None:
    fresh_issues(repo)
    _publish(repo, synced)


@contextmanager
def containing_errors(warden: Warden, synced: Synced, work: str) -> Iterator[None]:
    """Any error ends the block, and is kept in `synced` and for the dashboard. The log gets a traceback."""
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
    if synced.failure:
        with suppress(StorageError):  # the dashboard then meets that itself
            repositories = warden.storage.repositories
            if stored := repositories.find(synced.repository):
                repositories.update(stored.id, sync_error=synced.failure)


@contextmanager
def connect(warden: Warden, synced: Synced, priority: Priority = Priority.LIST) -> Iterator[ConnectedRepo]:
    """To the repository that `synced` names, which may have another name by now."""
    with warden.connected(synced.repository, priority) as repo:
        if repo.name != synced.repository:
            warden.storage.repositories.redirect(synced.repository, repo.name)
            synced.repository = repo.name
        yield repo


def conclude(repo: ConnectedRepo, synced: Synced) -> None:
    """What follows the reading: reconcile, publish, and note how recent a state all went well for."""
    synced.errors += [repo.policy_error] if repo.policy_error else []
    before = repo.store.repository()
    synced.reconciled = reconcile(repo, dry_run=synced.dry_run or repo.remote.info.archived)
    if repo.remote.info.archived:
        synced.errors.append(
            GitHubError(f"{repo.name} is archived, so its issues cannot change. Stop syncing it.")
        )
    _publish(repo, synced)
    # With no new listing this is not the end of a sync, and says nothing of what failed the last one.
    if not synced.failure and before.runs_listed_at != before.synced_at:
        repo.store.update(synced_at=before.runs_listed_at, sync_error=None)


def _publish(repo: ConnectedRepo, synced: Synced) -> None:
    if not (synced.dry_run or repo.remote.info.archived):
        synced.published = publish(repo)


def reconcile(repo: ConnectedRepo, *, dry_run: bool = False) -> Reconciled:
    with repo.store.writer_lock():
        known, now = issue_cache.refresh(repo), repo.clock()
        with repo.remote.api.budget.spending_on(Priority.COMMENTS):
            fixing = pulls_with_fixes(repo, known.issues)  # only the fresh issues tell of these
            read_fix_logs(repo, fixing, known.issues)
        evidence = gather(repo, known.issues, now)
        decision = decide(evidence, known.issues, repo.policy, now)
        # What a wrong policy file meant to say may be just what would forbid an action.
        hold_back = dry_run or repo.policy_error is not None
        with repo.remote.api.budget.spending_on(Priority.ISSUES):
            applied = writer.apply(repo, decision.actions, known.raw, dry_run=hold_back)
        issues = issue_cache.cached_issues(repo).issues if applied else known.issues
        knowledge = Knowledge(evidence, decision.verdicts, issues, repo.policy, now)
        with repo.remote.api.budget.spending_on(Priority.COMMENTS):
            reran = rerun(repo, knowledge, dry_run=hold_back)
            advised = Advised() if hold_back else advise(repo, knowledge, fixing)
        return Reconciled(known, decision, applied, advised, reran)
