"""Which failures `gate` may forgive: the disabled list, less what the pull request says that it fixes."""

import json
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flakewarden.decoding import as_text
from flakewarden.errors import FlakewardenError
from flakewarden.model.fixes import fixed_issues
from flakewarden.model.identity import TestId

_TOKEN = "FLAKEWARDEN_LIST_TOKEN"
_CURE = "Use what `flakewarden export` writes by default."
_TIMEOUT_SECONDS = 10.0
_MAX_BYTES = 64 * 2**20


class ListUnavailable(FlakewardenError):
    """It is not known what is disabled."""


@dataclass(frozen=True)
class Listing:
    test: TestId
    url: str
    being_fixed: bool  # the pull request closes its issue, so the test has to pass


def load_listings(location: str, platforms: Collection[str], environ: Mapping[str, str]) -> list[Listing]:
    """The entries of the list at a path or URL that apply on any of `platforms`."""
    if location.lower().startswith(("http://", "https://")):
        document = _parse(_download(location, _token(environ)), "The disabled list")
    else:
        document = _parse(_read(location, "the disabled list"), f"The disabled list {location}")
    if document.get("version") != 1 or not isinstance(document.get("tests"), list):
        raise ListUnavailable(f"The disabled list is not in version 1 of flakewarden's format. {_CURE}")
    for number, test in enumerate(document["tests"], start=1):
        if field := _bad_field(test if isinstance(test, dict) else {}):
            raise ListUnavailable(f'Test {number} of the disabled list has no valid "{field}". {_CURE}')
    fixed = _issues_being_fixed(environ, str(document.get("repository", "")))
    here = {"*", *(platform.lower() for platform in platforms)}
    return [
        Listing(
            TestId(test["suite"].strip(), test["name"].strip()),
            str(test.get("url") or ""),
            test.get("issue") in fixed,
        )
        for test in document["tests"]
        if not here.isdisjoint(platform.lower() for platform in test["platforms"])
    ]


def _bad_field(test: dict[str, Any]) -> str | None:
    platforms = test.get("platforms")
    valid = {
        "suite": isinstance(test.get("suite"), str),
        "name": isinstance(test.get("name"), str),
        "platforms": isinstance(platforms, list) and all(isinstance(name, str) for name in platforms),
        "action": test.get("action") in ("skip", "mute"),
        "issue": isinstance(test.get("issue", 0), int),
    }
    return next((field for field, is_valid in valid.items() if not is_valid), None)


def _issues_being_fixed(environ: Mapping[str, str], repository: str) -> set[int]:
    if not (path := environ.get("GITHUB_EVENT_PATH")) or not Path(path).exists():
        return set()  # a container often inherits the variable without the file
    pull_request = _parse(_read(path, "GITHUB_EVENT_PATH"), "GITHUB_EVENT_PATH").get("pull_request")
    if not isinstance(pull_request, dict):
        return set()
    return {it for part in ("title", "body") for it in fixed_issues(str(pull_request.get(part)), repository)}


def _token(environ: Mapping[str, str]) -> str:
    if not environ.get(_TOKEN) and (path := environ.get(f"{_TOKEN}_FILE")):
        return _read(path, f"{_TOKEN}_FILE").strip()
    return environ.get(_TOKEN, "").strip()


def _read(path: str, what: str) -> str:
    try:
        return as_text(Path(path).read_bytes())
    except OSError as error:
        raise ListUnavailable(f"Cannot read {what} at {path}: {error.strerror}. Check the path.") from error


def _parse(text: str, what: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ListUnavailable(f"{what} is not JSON: {error}.") from error
    if not isinstance(document, dict):
        raise ListUnavailable(f"{what} is not a JSON object.")
    return document


def _download(url: str, token: str) -> str:
    import httpx  # too slow to import for a list that is a file

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    try:
        # httpx drops the Authorization header when a redirect leaves the origin.
        with httpx.stream(
            "GET", url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
        ) as reply:
            if not reply.is_success:
                raise ListUnavailable(
                    f"The disabled list's server answered {reply.status_code}. Check the URL and {_TOKEN}."
                )
            return as_text(_collect(reply.iter_bytes(), deadline))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        # Only the kind of error: its text may quote the URL or the token.
        raise ListUnavailable(
            f"Cannot fetch the disabled list ({type(error).__name__}). Check the URL and the server."
        ) from error


def _collect(chunks: Iterable[bytes], deadline: float) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > _MAX_BYTES:
            raise ListUnavailable(f"The disabled list passes the limit of {_MAX_BYTES // 2**20} MiB.")
        if time.monotonic() > deadline:
            raise ListUnavailable(
                f"The disabled list took more than {_TIMEOUT_SECONDS:.0f} seconds to arrive."
            )
    return bytes(body)
