"""Fetches the disabled list from a path or a URL."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from io import BufferedIOBase
from pathlib import Path

TOKEN_VARIABLE = "FLAKEWARDEN_LIST_TOKEN"
TIMEOUT_SECONDS = 10.0
MAX_MEGABYTES = 64

_CURE = f"Check the URL and {TOKEN_VARIABLE}"


class ListError(Exception):
    """The list cannot be had, or cannot be trusted."""


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def without_secrets(source: str) -> str:
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", source) if is_url(source) else source


def fetch(source: str, environ: Mapping[str, str]) -> bytes:
    if is_url(source):
        return _download(source, _token(environ))
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise ListError(f"it cannot be read ({error.strerror}). Check the path") from None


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
        cure = _CURE if error.code < 500 else "Check the server"
        raise ListError(f"the server answered {error.code}. {cure}") from None
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise ListError(f"the request failed ({cause}). Check the URL and the server") from None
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


def _read(response: BufferedIOBase, deadline: float) -> bytes:
    content = bytearray()
    while chunk := response.read1(2**16):
        content += chunk
        if len(content) > MAX_MEGABYTES * 2**20:
            raise ListError(f"it is larger than {MAX_MEGABYTES} MB. Check the URL")
        # The socket's timeout starts again with every byte that arrives.
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(content)
