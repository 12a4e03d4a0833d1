"""Downloads of artifacts and logs: streamed to a file, with a cap and a deadline."""

import hashlib
import logging
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import httpx

from flakewarden.github.api import Api, Reply
from flakewarden.github.errors import GoneError, TooLargeError, UnavailableError

# It logs whole URLs at INFO, and a download's URL is a credential.
logging.getLogger("httpx").setLevel(logging.WARNING)

# Made once, and on first use: loading the certificates takes longer than an idle sync.
_tls = cache(httpx.create_ssl_context)


class Downloader:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._client: httpx.Client | None = None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def fetch(self, path: str, target: Path, *, limit: int, digest: str | None) -> None:
        self._api.retrying(lambda: self._fetch(path, target, limit, digest))

    def _fetch(self, path: str, target: Path, limit: int, digest: str | None) -> None:
        if self._client is None:
            self._client = httpx.Client(timeout=self._api.patience.timeout, verify=_tls())
        client = self._client
        try:
            response = self._api.sending(lambda: self._follow(client, path))
            with closing(response):
                received = self._save(response, target, limit)
        except httpx.HTTPError as error:  # its text may quote the signed URL
            raise UnavailableError(f"The download failed ({type(error).__name__}).") from None
        if digest and digest.startswith("sha256:") and digest != f"sha256:{received}":
            raise UnavailableError("The download does not match GitHub's checksum.")

    def _follow(self, client: httpx.Client, path: str) -> httpx.Response:
        """httpx drops the token from a redirect to another host or port, so storage never sees it."""
        request = client.build_request("GET", self._api.url + path, headers=self._api.headers())
        response = client.send(request, stream=True, follow_redirects=True)
        if response.history:
            self._api.check(Reply(f"GET {path}", 200, response.history[0].headers, ""))
        if response.is_success:
            return response
        with closing(response):
            if not response.history:
                text = response.read().decode(errors="replace")
                self._api.check(Reply(f"GET {path}", response.status_code, response.headers, text))
            # GitHub goes on redirecting to a log that storage has dropped. An artifact's expiry is listed.
            if response.status_code in (404, 410) and path.endswith("/logs"):
                raise GoneError("The log is no longer stored.", response.status_code)
            raise UnavailableError(f"The artifact store answered with {response.status_code}.")

    def _save(self, response: httpx.Response, target: Path, limit: int) -> str:
        deadline = time.monotonic() + self._api.patience.download
        checksum, size = hashlib.sha256(), 0
        with target.open("wb") as file:
            for chunk in response.iter_bytes():
                size += len(chunk)
                if size > limit:
                    raise too_large(limit)
                if time.monotonic() > deadline:
                    raise UnavailableError("The download took too long.")
                checksum.update(chunk)
                file.write(chunk)
        return checksum.hexdigest()


def too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"It passes the download limit of {limit:,} bytes. Upload the reports on their own.")
