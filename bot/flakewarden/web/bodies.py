"""How much of the requests' bodies the server holds, and how long it waits for one."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MIB = 2**20
SHORT_WAIT = 10  # seconds; GitHub gives up on a webhook after as long
_SMALL_BYTES = 128 * 1024  # nearly every webhook is, so large bodies cannot crowd those out
_RETRY = {"Retry-After": "10"}


@dataclass
class Bodies:
    """Those of one route. Only the event loop's thread uses it."""

    limit: int  # the bytes of one
    room: int  # the bytes of all the large ones together
    seconds: float  # for one to arrive
    too_large: str  # what its sender is told
    _held: int = 0

    @asynccontextmanager
    async def receiving(self, request: Request, keep: Callable[[bytes], object]) -> AsyncIterator[None]:
        """Gives the whole body to `keep`, piece by piece. It takes up room until the block ends."""
        self._check_size(int(request.headers.get("content-length", 0)))
        size = taken = 0
        try:
            async with self._in_time():
                async for chunk in request.stream():
                    size += len(chunk)
                    self._check_size(size)
                    if size > _SMALL_BYTES:
                        self._take(len(chunk))
                        taken += len(chunk)
                    keep(chunk)
            yield
        finally:
            self._held -= taken

    def _check_size(self, size: int) -> None:
        if size > self.limit:
            raise HTTPException(413, self.too_large)

    def _take(self, count: int) -> None:
        if self._held + count > self.room:
            raise HTTPException(503, "The server holds too many large bodies just now. Try again.", _RETRY)
        self._held += count

    @asynccontextmanager
    async def _in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.seconds):
                yield
        except TimeoutError:
            message = f"The body did not arrive within {self.seconds:g} seconds. Send it again."
            raise HTTPException(408, message, {"Connection": "close"}) from None
        except ClientDisconnect:
            raise HTTPException(400, "The body was cut short. Send it again.") from None
