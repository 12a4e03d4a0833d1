"""Requests to GitHub. Reads are retried, and writes are paced and never repeated blindly."""

import json
import re
import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

import requests
from github import Auth, Github
from pydantic import TypeAdapter, ValidationError

from flakewarden.github.budget import Allowance, Budget
from flakewarden.github.clock import GitHubClock
from flakewarden.github.errors import (
    BlockedError,
    GitHubError,
    GoneError,
    RateLimitedError,
    UnavailableError,
    first_flaw,
)

HEADERS = {"User-Agent": "flakewarden", "X-GitHub-Api-Version": "2022-11-28"}
PAGE = 100
_PAGE_SIZES = (PAGE, 20, 10)  # each divides the one before, so a listing can change size midway

T = TypeVar("T")
Query = Mapping[str, str | int]


@dataclass(frozen=True)
class Patience:
    """In seconds. By default a failing read is given up within 30."""

    timeout: int = 8
    pauses: tuple[float, ...] = (0.5, 2.0)
    rate_limit: float = 10.0  # a longer wait is left to the next sync
    download: float = 1800.0


class Renewable(Auth.Auth):
    """Credentials that GitHub may end before their time."""

    @abstractmethod
    def renew(self) -> None: ...


@dataclass(frozen=True)
class Reply:
    request: str
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def has_next(self) -> bool:
        return 'rel="next"' in self.headers.get("link", "")

    def as_(self, shape: TypeAdapter[T]) -> T:
        try:
            return shape.validate_json(self.text)
        except ValidationError as error:
            raise UnavailableError(
                f"The answer to {self.request} is not GitHub's ({first_flaw(error)}). Check GITHUB_API_URL."
            ) from None


@dataclass(frozen=True)
class PagedReply(Reply):
    end: int  # how many records of the listing come before the next page


class Api:
    """One connection with one identity. Like the PyGithub client in it, it is for one thread."""

    def __init__(
        self,
        url: str,
        auth: Auth.Auth,
        *,
        write_interval: float,
        patience: Patience,
        clock: GitHubClock,
        budget: Budget | None = None,
    ) -> None:
        self.url, self.auth, self.patience, self.clock = url.rstrip("/"), auth, patience, clock
        self._failed_pages: Counter[tuple[str, int]] = Counter()  # in a row, by kind of listing and size
        self.budget = budget or Budget(Allowance(clock))
        self._write_interval, self._next_write = write_interval, 0.0
        # PyGithub's own retries repeat a POST, which would open an issue twice.
        self._client = Github(
            base_url=self.url,
            auth=auth,
            retry=None,
            timeout=patience.timeout,
            seconds_between_requests=None,
            seconds_between_writes=None,
            user_agent=HEADERS["User-Agent"],
            api_version=HEADERS["X-GitHub-Api-Version"],
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, query: Query | None = None) -> Reply:
        return self.retrying(lambda: self._send("GET", path, query))

    def page(self, path: str, query: Query | None = None, *, start: int = 0) -> PagedReply:
        """A listing's records from `start`, which is 0 or an earlier page's end.

        GitHub gives up on a page that takes it ten seconds, so each retry asks for a smaller one.
        A size that fails twice in a row is not tried again for that kind of listing.
        """
        kind = re.sub(r"/\d+/", "/", path)
        sizes = [
            size for size in _PAGE_SIZES[:-1] if start % size == 0 and self._failed_pages[kind, size] < 2
        ]

        def read() -> PagedReply:
            size = sizes.pop(0) if sizes else _PAGE_SIZES[-1]
            try:
                reply = self._send(
                    "GET", path, {**(query or {}), "per_page": size, "page": start // size + 1}
                )
            except UnavailableError:
                self._failed_pages[kind, size] += 1
                raise
            self._failed_pages[kind, size] = 0
            return PagedReply(**vars(reply), end=start + size)

        return self.retrying(read)

    def pages(self, path: str, query: Query | None = None) -> Iterator[PagedReply]:
        yield (page := self.page(path, query))
        while page.has_next:
            yield (page := self.page(path, query, start=page.end))

    def write(self, method: str, path: str, body: Mapping[str, Any]) -> Reply:
        self.wait_to_write()
        try:
            return self._send(method, path, body=body)
        finally:
            self._next_write = time.monotonic() + self._write_interval

    def wait_to_write(self) -> None:
        time.sleep(max(self._next_write - time.monotonic(), 0))

    def check(self, reply: Reply) -> Reply:
        """`reply`, or the error that it stands for."""
        self.budget.allowance.learn(reply.headers)
        if reply.status < 300:
            return reply
        if until := _limited_until(reply, self.clock()):
            raise RateLimitedError(until)
        said = f"GitHub answered {reply.request} with {reply.status}{_message(reply)}."
        if reply.status == 401:
            raise BlockedError(f"{said} The token or key is wrong or has expired: set a valid one.", 401)
        if reply.status in (404, 410):
            raise GoneError(said, reply.status)
        if reply.status >= 500:
            raise UnavailableError(f"{said} Try again later.", reply.status)
        cures = {
            307: " The repository has moved; the next sync follows it.",
            403: f" Check that the repository is not archived, and the token may do this{_needing(reply)}.",
        }
        raise GitHubError(said + cures.get(reply.status, ""), reply.status)

    def headers(self) -> dict[str, str]:
        """For a download, which PyGithub cannot stream."""
        headers = dict(HEADERS)
        self.auth.authentication(headers)
        return headers

    def retrying(self, read: Callable[[], T]) -> T:
        """`read()`, again after each pause while there is no clear answer."""
        for pause in self.patience.pauses:
            try:
                return read()
            except UnavailableError:
                time.sleep(pause)
        return read()

    def sending(self, send: Callable[[], T]) -> T:
        """`send()` within the budget. What a short rate limit refuses has not landed, and is sent again."""
        try:
            self.budget.check()
            return self._renewing(send)
        except RateLimitedError as limit:
            wait = (limit.until - self.clock()).total_seconds()
            if wait > self.patience.rate_limit:
                raise
        time.sleep(max(wait, 0))
        return self._renewing(send)

    def _renewing(self, send: Callable[[], T]) -> T:
        """`send()`, once more with a new token if GitHub refused the old one."""
        try:
            return send()
        except BlockedError as error:
            if error.status != 401 or not isinstance(self.auth, Renewable):
                raise
            self.auth.renew()
        return send()

    def _send(
        self, method: str, path: str, query: Query | None = None, body: Mapping[str, Any] | None = None
    ) -> Reply:
        return self.sending(lambda: self.check(self._exchange(method, path, query, body)))

    def _exchange(self, method: str, path: str, query: Query | None, body: Mapping[str, Any] | None) -> Reply:
        request, asked_at = f"{method} {path}", self.clock()
        try:
            status, headers, text = self._client.requester.requestJson(
                method, path, dict(query or {}), {"Accept": "application/vnd.github+json"}, body
            )
        except (requests.RequestException, RuntimeError) as error:  # the second is a redirect off the host
            raise UnavailableError(
                f"No answer from {self.url} to {request} ({type(error).__name__}). "
                "Check GITHUB_API_URL and the network."
            ) from None
        self.clock.learn(headers.get("date", ""), asked_at=asked_at)
        return Reply(request, status, headers, text)


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _needing(reply: Reply) -> str:
    needs = reply.headers.get("x-accepted-github-permissions")
    return f", which needs {needs}" if needs else ""


def _message(reply: Reply) -> str:
    try:
        data = json.loads(reply.text)
        details = [error.get("message") or error.get("code") for error in data.get("errors", ())]
        return f" ({'; '.join(filter(None, [data['message'], *details]))[:300].rstrip('.')})"
    except (ValueError, KeyError, TypeError, AttributeError):
        return ""


def _limited_until(reply: Reply, now: datetime) -> datetime | None:
    if reply.status not in (403, 429):
        return None
    headers = reply.headers
    if (seconds := headers.get("retry-after", "")).isdigit():
        return now + timedelta(seconds=int(seconds))
    if (
        headers.get("x-ratelimit-remaining") == "0"
        and (reset := headers.get("x-ratelimit-reset", "")).isdigit()
    ):
        return datetime.fromtimestamp(int(reset) + 1, UTC)
    if reply.status == 429 or "rate limit" in reply.text.lower():
        return now + timedelta(minutes=1)
    return None
