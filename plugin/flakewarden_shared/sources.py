"""Fetches the disabled list from a path or a URL."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from http.client import HTTPResponse

TOKEN_VARIABLE = "FLAKEWARDEN_LIST_TOKEN"
TIMEOUT_SECONDS = 10.0
MAX_MEGABYTES = 64
PAUSE_SECONDS = (0.5, 2.0)  # before each further try

_CURE = f"Check the URL and {TOKEN_VARIABLE}"


class ListError(Exception):
    """The list cannot be had, or cannot be trusted."""


class _PassingError(ListError):
    """Another try may work. The server may say how long to wait for it."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.wait = min(int(retry_after), TIMEOUT_SECONDS) if retry_after.isdecimal() else 0


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def without_secrets(source: str) -> str:
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", source) if is_url(source) else source


def fetch(source: str, environ: Mapping[str, str]) -> bytes:
    if is_url(source):
        return _download_patiently(source, _token(environ))
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise ListError(f"it cannot be read ({error.strerror}). Check the path") from None


def _download_patiently(url: str, token: str) -> bytes:
    for pause in PAUSE_SECONDS:
        try:
            return _download(url, token)
        except _PassingError as error:
            time.sleep(max(pause, error.wait))
    return _download(url, token)


def _download(url: str, token: str) -> bytes:
    # These bring in ssl, which is too slow to import for a list that is a file.
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import Request, urlopen

    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        request = Request(url, headers={"User-Agent": "flakewarden"})
        if token:
            # A redirect may lead to another host, which must not see the token.
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return _read(response, deadline)
    except HTTPError as error:
        error.close()
        answer, retry_after = f"the server answered {error.code}", error.headers.get("Retry-After", "")
        if error.code >= 500 or error.code in (408, 429) or retry_after:
            raise _PassingError(f"{answer}. Check the server", retry_after) from None
        raise ListError(f"{answer}. {_CURE}") from None
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        # Not after a timeout, or a server that hangs would hold every job up three times over.
        kind = ListError if isinstance(cause, TimeoutError) else _PassingError
        raise kind(f"the request failed ({cause}). Check the URL and the server") from None
    except (HTTPException, ValueError) as error:
        # Their text may quote the URL or the token.
        raise ListError(f"the request failed ({type(error).__name__}). {_CURE}") from None


def _token(environ: Mapping[str, str]) -> str:
    token = environ.get(TOKEN_VARIABLE, "")
    if not token and (path := environ.get(f"{TOKEN_VARIABLE}_FILE")):
        try:
            content = Path(path).read_bytes()
            token = content.decode(json.detect_encoding(content))
        except (OSError, UnicodeError) as error:
            raise ListError(f"the token is unreadable ({error}). Check {TOKEN_VARIABLE}_FILE") from None
    return token.strip()


def _read(response: HTTPResponse, deadline: float) -> bytes:
    content = bytearray()
    while chunk := response.read1(2**16):
        content += chunk
        if len(content) > MAX_MEGABYTES * 2**20:
            raise ListError(f"it is larger than {MAX_MEGABYTES} MB. Check the URL")
        # The socket's timeout starts again with every byte that arrives.
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    if response.length:
        raise ConnectionError("the answer was cut short")
    return bytes(content)
