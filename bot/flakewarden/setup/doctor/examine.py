"""The order of the checks. One that cannot be made stops those after it, which depend on it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from flakewarden.collect.read_loop import OnProgress
from flakewarden.context import LOCAL_REPOSITORY, ConnectedRepo, Warden
from flakewarden.db.migrate import revision
from flakewarden.db.repositories import Repositories
from flakewarden.db.scratch import scratch_database
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.policy_file import REPOSITORY_POLICY, parse_policy
from flakewarden.model.wording import counted
from flakewarden.quarantine import issue_cache, queries
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.quarantine.publish import FILE, branch_to_publish
from flakewarden.schedule import Crontab
from flakewarden.setup.doctor import jobs, permissions, sample
from flakewarden.setup.doctor.findings import Finding, Level
from flakewarden.setup.project import checkout_of


class _StopError(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@contextmanager
def _checking(check: str, *, if_misconfigured: str = "") -> Iterator[None]:
    try:
        yield
    except FlakewardenError as error:
        name = if_misconfigured if if_misconfigured and isinstance(error, ConfigError) else check
        raise _StopError(Finding(name, Level.PROBLEM, str(error))) from None


def examine(asked: str | None, *, runs: int, on_progress: OnProgress) -> Iterator[Finding]:
    yield from _unpushed_policy()
    try:
        with _checking("settings"), ExitStack() as stack:
            warden = stack.enter_context(closing(Warden.from_environment()))
            Crontab(warden.policy.schedule)
            with _checking("database"):
                yield _database(warden, stack)
            if not warden.credentials.are_set:
                yield from _without_github(warden, asked)
            with _checking("token"):
                warden.credentials.require()
                name = warden.repositories.one(asked)
                warden.credentials.api(name).close()  # an App's key is read here
            yield from _with_github(warden, name, runs, on_progress)
    except _StopError as stop:
        yield stop.finding


def _unpushed_policy() -> Iterator[Finding]:
    """The bot reads the default branch's copy, but a mistake is cheaper to find before it is there."""
    try:
        content = (checkout_of(Path()) / REPOSITORY_POLICY).read_bytes()
        parse_policy(content, f"{REPOSITORY_POLICY} in this checkout")
    except ConfigError as error:
        yield Finding("policy", Level.PROBLEM, str(error))
    except OSError:
        return


def _database(warden: Warden, stack: ExitStack) -> Finding:
    if warden.settings.has_database:
        return Finding("database", Level.OK, f"{warden.database} is at schema {revision(warden.database)}.")
    # This is often a checkout whose syncs run elsewhere, and new files in it would get committed.
    warden.storage.database = stack.enter_context(scratch_database())
    return Finding("database", Level.OK, "None is named or in this folder. A sync creates one.")


def _without_github(warden: Warden, asked: str | None) -> Iterator[Finding]:
    name = warden.repositories.one(asked, default=LOCAL_REPOSITORY)
    if Repositories(warden.database).find(name):
        repo = warden.stored(name)
        issues = issue_cache.cached_issues(repo).issues
        yield from jobs.check(sample.stored(repo, issues), repo.policy, issues)


def _with_github(warden: Warden, name: str, runs: int, on_progress: OnProgress) -> Iterator[Finding]:
    with ExitStack() as stack:
        with _checking("token", if_misconfigured="policy"):
            repo = stack.enter_context(warden.connected(name))
        yield Finding("token", Level.OK, f"It acts as {repo.login} in {repo.name}.")
        with _checking("permissions"):
            yield from permissions.check(repo, warden.credentials.app)
        with _checking("list"):
            yield _policy(repo)
            yield _published_list(repo)
        with _checking("issues"):
            known = queries.fresh_issues(repo)
        yield from _issues(known)
        with _checking("reports"):
            recent = sample.fresh(repo, known.issues, runs=runs, on_progress=on_progress)
        yield from jobs.check(recent, repo.policy, known.issues)


def _policy(repo: ConnectedRepo) -> Finding:
    if repo.policy_error:
        return Finding("policy", Level.PROBLEM, str(repo.policy_error), "Until then, no issue changes.")
    own = "with" if repo.store.repository().own_policy is not None else "with no"
    where = f"{REPOSITORY_POLICY} on {repo.remote.info.default_branch}"
    return Finding("policy", Level.OK, f"It is valid, {own} {where}.")


def _published_list(repo: ConnectedRepo) -> Finding:
    try:
        branch = branch_to_publish(repo)
    except ConfigError as error:
        return Finding("list", Level.PROBLEM, str(error))
    if not branch:
        return Finding(
            "list", Level.OK, "publish.branch is not set, so jobs need `serve` or `export` for it."
        )
    if not repo.remote.contents.file(FILE, branch):
        return Finding("list", Level.WARNING, f"There is no {FILE} on {branch} yet.", "Run a sync.")
    return Finding("list", Level.OK, f"It is published as {FILE} on {branch}.")


def _issues(known: KnownIssues) -> Iterator[Finding]:
    if ignored := known.ignored:
        yield Finding(
            "issues",
            Level.WARNING,
            f"The list leaves out {counted(len(ignored), 'issue')} by authors with no write access, "
            f"such as {ignored[0].author}.",
            "If you trust an author, add them to issues.trusted_authors.",
            ignored[0].url,
        )
    for issue in (issue for issue in known.issues if issue.is_open and issue.problems):
        yield Finding("issues", Level.WARNING, " ".join(issue.problems), "Edit the issue.", issue.url)
