"""Fetches the disabled list from a URL."""

from __future__ import annotations

import os
import time
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from pytest_flakewarden.disabled_list import ListError

TOKEN_VARIABLE = "FLAKEWARDEN_LIST_TOKEN"
TIMEOUT_SECONDS = 10.0
MAX_MEGABYTES = 64

_CURE = f"Check the URL and {TOKEN_VARIABLE}"


def download(url: str) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        request = Request(url, headers={"User-Agent": "pytest-flakewarden"})
        if token := _token():
            # A redirect may lead to another host, which must not see the token.
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return _read(response, deadline)
    except HTTPError as error:
        error.close()
        cure = _CURE if error.code < 500 else "Check the server"
        raise ListError(f"the server answered {error.code}. {cure}") from None
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise ListError(f"the request failed ({cause}). Check the URL and the server") from None
    except (HTTPException, ValueError) as error:
        # Their text may quote the URL or the token.
        raise ListError(f"the request failed ({type(error).__name__}). {_CURE}") from None


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "")
    if not token and (path := os.environ.get(f"{TOKEN_VARIABLE}_FILE")):
        try:
            token = Path(path).read_text(encoding="utf-8-sig")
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
    return bytes(content)
