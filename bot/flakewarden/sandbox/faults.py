"""Ways for a request to go wrong. Give one to `Sandbox.fail`, or return it from `Sandbox.pick_fault`.

    github.fail(faults.server_error(landed=True), method="POST", path="/issues$")
    github.fail(faults.secondary_rate_limit(), method="POST", skip=2)
    github.fail(faults.cut_short(), path="^/blobs/")
    github.fail(faults.before(issue.close), method="PATCH")

A fault is any function of the request and of the handler that would have answered it. With `landed`, the
request takes effect before it fails, so its sender cannot tell whether it did.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from .api import auth, rate_limits
from .api.paging import DEFAULT_PAGE_SIZE
from .messages import Handler, Hangup, Refusal, Request, Response
from .state.quota import Window

Fault = Callable[[Request, Handler], Response]

_RUN_FILTERS = {"actor", "branch", "check_suite_id", "created", "event", "head_sha", "status"}


def server_error(status: int = 502, *, landed: bool = False) -> Fault:
    return _instead(lambda _: Refusal(status, "Server Error").response, landed=landed)


def dropped_connection(*, landed: bool = False) -> Fault:
    """Close the connection without a word."""
    return _silence(wait=False, landed=landed)


def hang(*, landed: bool = False) -> Fault:
    """Say nothing until the client gives up, or the sandbox stops."""
    return _silence(wait=True, landed=landed)


def refusal(status: int, message: str) -> Fault:
    """Any other error, in GitHub's form."""
    return _instead(lambda _: Refusal(status, message).response)


def expired_token() -> Fault:
    return _instead(lambda _: auth.bad_credentials().response)


def primary_rate_limit() -> Fault:
    """Say that no requests are left for an hour. To really run out of them, set `Sandbox.rate_limit`."""

    def answer(request: Request) -> Response:
        return rate_limits.exhausted(Window(request.received_at + timedelta(hours=1), remaining=0)).response

    return _instead(answer)


def secondary_rate_limit(status: int = 403, *, retry_after: int | None = 60) -> Fault:
    """Say that requests come too fast. GitHub does not always say for how many seconds to wait."""
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
    return _instead(lambda _: Refusal(status, message, headers=headers).response)


def cut_short() -> Fault:
    """Promise the whole body, send half of it, and close the connection."""

    def fault(request: Request, proceed: Handler) -> Response:
        response = proceed(request)
        return replace(response, cut_at=len(response.body) // 2)

    return fault


def stale_page(lag: timedelta = timedelta(minutes=1)) -> Fault:
    """Leave out of a listing the runs, issues, pull requests or comments that changed within `lag`."""

    def fault(request: Request, proceed: Handler) -> Response:
        horizon = request.received_at - lag

        def settled(records: Sequence[Any]) -> Sequence[Any]:
            return [record for record in records if getattr(record, "updated_at", horizon) <= horizon]

        return proceed(replace(request, distort=settled))

    return fault


def stale_index(lag: timedelta = timedelta(hours=1)) -> Fault:
    """A `stale_page` for lists of runs with a filter. They come from a search index, and others do not."""

    def fault(request: Request, proceed: Handler) -> Response:
        is_search = request.path.endswith("/runs") and not _RUN_FILTERS.isdisjoint(request.query)
        return stale_page(lag)(request, proceed) if is_search else proceed(request)

    return fault


def slow_page(most: int = 30, *, then: Fault | None = None) -> Fault:
    """Give up on a page of over `most` records, with a 502. A client that gives up first sees a `hang`."""

    def fault(request: Request, proceed: Handler) -> Response:
        listed: list[Any] = []

        def noted(records: Sequence[Any]) -> Sequence[Any]:
            listed.extend(records)
            return records

        response = proceed(replace(request, distort=noted))
        if min(len(listed), int(request.query.get("per_page", DEFAULT_PAGE_SIZE))) <= most:
            return response
        return (then or server_error())(request, proceed)

    return fault


def shifted_page() -> Fault:
    """Serve a later page as if those before it had since lost a record, so that one is skipped."""

    def fault(request: Request, proceed: Handler) -> Response:
        is_first = request.query.get("page", "1") == "1"
        return proceed(request if is_first else replace(request, distort=lambda records: records[1:]))

    return fault


def before(action: Callable[[], object]) -> Fault:
    """Call `action`, then answer as usual: a person's edit that races the request, or a delay."""

    def fault(request: Request, proceed: Handler) -> Response:
        action()
        return proceed(request)

    return fault


def _instead(answer: Handler, *, landed: bool = False) -> Fault:
    def fault(request: Request, proceed: Handler) -> Response:
        if landed:
            proceed(request)
        return answer(request)

    return fault


def _silence(*, wait: bool, landed: bool) -> Fault:
    def hang_up(_: Request) -> Response:
        raise Hangup(wait=wait)

    return _instead(hang_up, landed=landed)
