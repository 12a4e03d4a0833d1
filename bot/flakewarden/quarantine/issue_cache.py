"""Keeps the database's copy of the issues in step with GitHub, and reads it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pyroaring import BitMap

from flakewarden.context import ConnectedRepo, StoredRepo
from flakewarden.db.issues import Author
from flakewarden.github import OVERLAP
from flakewarden.issues.reading import former_title, is_ours, read_issue
from flakewarden.issues.titles import read_title
from flakewarden.model.issues import Issue
from flakewarden.model.pull_requests import FixingPull
from flakewarden.model.raw_issue import RawIssue, RawPull

_RELIST_AFTER = timedelta(days=1)
_MOST_PROBES = 20


@dataclass(frozen=True)
class KnownIssues:
    issues: list[Issue]  # by trusted authors, open and closed
    ignored: list[RawIssue]  # open ones by anyone else
    raw: Mapping[int, RawIssue]


def cached_issues(repo: StoredRepo) -> KnownIssues:
    """The issues as they were when last read whole."""
    raws, authors = repo.store.issues.all()
    own, listed = _own(repo), _listed_authors(repo)
    fixing = defaultdict(list)
    for pull in repo.store.issues.fixing_pulls():
        for number in pull.fixes.issues:
            fixing[number].append(pull)
    issues, ignored = [], []
    for _, raw in sorted(raws.items()):
        author = authors.get(raw.author)
        if raw.author.lower() in listed or (author and author.can_write):
            issue = read_issue(raw, repo.policy.platforms, own=raw.author.lower() in own)
            issues.append(replace(issue, fixing_pulls=tuple(fixing[raw.number])))
        elif raw.is_open:
            ignored.append(raw)
    return KnownIssues(issues, ignored, raws)


def refresh(repo: ConnectedRepo, *, thorough: bool = False) -> KnownIssues:
    """Read what has changed; with `thorough`, every open issue and permission. Any failure stores nothing."""
    state, now, tracker = repo.store.repository(), repo.clock(), repo.remote.tracker
    cached, authors = repo.store.issues.all()
    copy = _Copy(repo, cached, state.open_numbers)

    if state.issues_read_at:
        copy.take(tracker.issues("all", state.issues_read_at - OVERLAP))
    learnt: dict[str, object] = {}
    renamed = any(raw.is_open and f"/{repo.name}/" not in raw.url for raw in copy.issues.values())
    # One that is dated ahead was dated by a wrong clock, and so was the point that we have read from.
    is_recent = state.issues_listed_at and -OVERLAP <= now - state.issues_listed_at <= _RELIST_AFTER
    if thorough or renamed or not is_recent or copy.has_drifted(state.open_unlisted):
        count = copy.relist(unlisted=state.open_unlisted or 0)
        # The count is older than the listing. To learn that it falls short would hide the next deletion.
        learnt = {"issues_listed_at": now, "open_unlisted": max(0, count - len(copy.open_numbers))}
    if not state.issues_read_at:
        copy.take(tracker.issues("closed", now - repo.policy.reach))

    changed = [raw for number, raw in copy.issues.items() if raw != cached.get(number)]
    logins = _to_check(repo, copy.issues.values(), changed, authors, thorough=thorough)
    writers = {login for login, author in authors.items() if author.can_write}
    checked = [
        Author(login, repo.remote.can_write(login, could_before=login in writers), now) for login in logins
    ]
    repo.store.issues.set_fixing_pulls(copy.fixing_pulls())
    repo.store.issues.save(changed, checked)
    if any(raw.author == repo.login for raw in changed):
        claim_account(repo, repo.login)
    repo.store.update(issues_read_at=now, open_numbers=copy.open_numbers, **learnt)
    return cached_issues(repo)


def has_news(repo: ConnectedRepo, cached: Mapping[int, RawIssue]) -> bool:
    """A second look, before anything is created: a lagging listing may have hidden this test's issue."""
    copy = _Copy(repo, cached, BitMap())
    copy.take(repo.remote.tracker.issues("all", repo.clock() - OVERLAP))
    copy.take_newest()
    changed = [raw for number, raw in copy.issues.items() if not raw.says_the_same_as(cached.get(number))]
    repo.store.issues.save(changed)
    return bool(changed)


def remember(repo: ConnectedRepo, fresh: RawIssue | None, old: RawIssue | None) -> None:
    """Store what GitHub has just said of one issue."""
    if fresh is None and old and old.is_open:
        repo.store.update(issues_listed_at=None)  # one "not found" takes no test off the list
    elif kept := _kept(fresh, old, repo.clock()):
        repo.store.issues.save([kept])


def claim_account(repo: ConnectedRepo, login: str) -> None:
    """Readers with another token, or none, must know this account's issues for ours."""
    if not login.endswith("[bot]"):
        # A person may lose their access, so other readers go on checking it.
        repo.store.issues.save([], [Author(login, can_write=True, checked_at=repo.clock())])
    elif login not in (bots := repo.store.repository().bots):
        repo.store.update(bots=(*bots, login))


class _Copy:
    def __init__(self, repo: ConnectedRepo, cached: Mapping[int, RawIssue], open_numbers: BitMap) -> None:
        self._repo, self.issues, self.open_numbers = repo, dict(cached), open_numbers
        self._count = repo.remote.info.open_issues_count  # GitHub's, of the open ones
        self._pulls: dict[int, FixingPull | None] = {}

    def fixing_pulls(self) -> dict[int, FixingPull | None]:
        """Of each pull request that was seen. None if it closes no issue of ours."""
        return {
            number: pull if pull and pull.fixes.issues & self.issues.keys() else None
            for number, pull in self._pulls.items()
        }

    def take(self, listing: Iterable[RawIssue]) -> None:
        for raw in listing:
            old = self.issues.get(raw.number)
            if old and raw.updated_at < old.updated_at:
                continue  # a stale page
            if old and raw.updated_at == old.updated_at and not raw.says_the_same_as(old):
                self._get(raw.number)  # two edits in one second, and no telling which is the later
            else:
                self._keep(raw.number, raw)

    def has_drifted(self, unlisted: int | None) -> bool:
        """No listing shows that an issue was deleted or transferred, but GitHub's count of open ones does.

        The two also differ if any issue opened or closed between them, so both are read again first.
        """
        for pause in (0, *self._repo.remote.api.patience.pauses):
            if self._adds_up(unlisted):
                return False
            time.sleep(pause)
            self._count = self._repo.remote.count_open_issues()
            self.take(self._repo.remote.tracker.issues("all", self._repo.clock() - OVERLAP))
        return not self._adds_up(unlisted)

    def _adds_up(self, unlisted: int | None) -> bool:
        return self._count is None or self._count - len(self.open_numbers) == unlisted

    def relist(self, *, unlisted: int) -> int:
        """Read all open ones, and give GitHub's count. If it is higher, the listing may lag: look again."""
        self.open_numbers, count = BitMap(), self._count or 0
        for pause in (None, *self._repo.remote.api.patience.pauses):
            if pause is not None:
                time.sleep(pause)
                self.take_newest()
            self.take(self._repo.remote.tracker.issues("open"))
            for number, raw in list(self.issues.items()):
                if raw.is_open and number not in self.open_numbers:
                    self._get(number)  # absence from a listing proves nothing
            if len(self.open_numbers) + unlisted < count:
                count = min(count, self._repo.remote.count_open_issues())  # some may have closed meanwhile
            if len(self.open_numbers) + unlisted >= count:
                break
        return count

    def take_newest(self) -> None:
        """A listing may lag, but asking for an issue by its number does not."""
        newest = self._repo.remote.tracker.newest()
        self.take(newest)
        last = max([0, *self.issues, *(raw.number for raw in newest)])
        for number in range(last + 1, last + 1 + _MOST_PROBES):
            if not self._get(number):
                return

    def _get(self, number: int) -> RawIssue | None:
        self._keep(number, raw := self._repo.remote.tracker.issue(number))
        return raw

    def _keep(self, number: int, raw: RawIssue | None) -> None:
        (self.open_numbers.add if raw and raw.is_open else self.open_numbers.discard)(number)
        if isinstance(raw, RawPull):
            self._pulls[number] = raw.fixing
        old = self.issues.get(number)
        if kept := _kept(raw, old, self._repo.clock()):
            if old and kept != old and kept.is_open and kept.reopened:  # perhaps since we last looked
                closed_at = self._repo.remote.tracker.last_closed(number)
                kept = replace(kept, closed_at=closed_at or kept.closed_at)
            self.issues[number] = kept


def _kept(fresh: RawIssue | None, old: RawIssue | None, now: datetime) -> RawIssue | None:
    """To delete or retitle an issue is to close it for good: the old flakes must not bring it back."""
    if fresh and _still_has_our_title(fresh):
        return replace(fresh, closed_at=old.closed_at) if old and fresh.is_open else fresh
    if old:
        return _closed_for_good(old, now)
    if fresh and fresh.title and (title := former_title(fresh)):  # it was retitled before we first saw it
        return _closed_for_good(replace(fresh, title=title), fresh.updated_at)
    return None


def _still_has_our_title(raw: RawIssue) -> bool:
    """A near miss counts in a new issue. In one with our marker, it is a person's way to enable the test."""
    return bool(read_title(raw.title)) or (is_ours(raw.title) and not former_title(raw))


def _closed_for_good(raw: RawIssue, at: datetime) -> RawIssue:
    return replace(raw, is_open=False, locked=True, closed_at=at if raw.is_open else raw.closed_at)


def _own(repo: StoredRepo) -> set[str]:
    logins = [*repo.store.repository().bots, *([repo.login] if isinstance(repo, ConnectedRepo) else [])]
    return {login.lower() for login in logins}


def _listed_authors(repo: StoredRepo) -> set[str]:
    return _own(repo) | {login.lower().removeprefix("@") for login in repo.policy.issues.trusted_authors}


def _to_check(
    repo: ConnectedRepo,
    issues: Iterable[RawIssue],
    changed: Iterable[RawIssue],
    authors: Mapping[str, Author],
    *,
    thorough: bool,
) -> list[str]:
    """New authors, those whose issue changed and, so that a lost permission is noticed, the stalest."""
    listed = _listed_authors(repo)
    asked = [raw for raw in issues if raw.author.lower() not in listed]
    active = {raw.author for raw in asked if raw.is_open}
    unknown = {raw.author for raw in asked} - authors.keys()
    due = unknown | (active & {raw.author for raw in changed})
    rest = sorted(active - due, key=lambda login: authors[login].checked_at)
    return sorted(due) + (rest if thorough else rest[:1])
