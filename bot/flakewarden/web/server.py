"""Runs a web app on a port."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from flakewarden.errors import ConfigError

_GRACE_SECONDS = 2  # with the tasks' own, less than the ten after which Docker kills
MAX_CONNECTIONS = 1000
HEAD_SECONDS = 20.0


class _Impatient(H11Protocol):
    """uvicorn would wait for ever for a request's head, or for the rest of a body that was refused."""

    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(HEAD_SECONDS, self._hang_up)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(HEAD_SECONDS, self._hang_up)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _hang_up(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.abort()


@dataclass(frozen=True)
class Port:
    """One that already listens, so callers can connect before there is an app to answer them."""

    url: str
    listener: socket.socket

    @contextmanager
    def serving(self, app: ASGIApp) -> Iterator[None]:
        """From a thread, for the length of the block."""
        config = uvicorn.Config(
            app,
            http=_Impatient,
            limit_concurrency=MAX_CONNECTIONS,
            log_config=None,
            log_level="warning",
            access_log=False,  # a query may hold a secret
            lifespan="off",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        logging.getLogger("uvicorn.error").addFilter(_is_news)
        thread = threading.Thread(target=server.run, args=([self.listener],), name="http", daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def listening(host: str, number: int) -> Iterator[Port]:
    """The number 0 picks a free port."""
    family, in_url = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, number), family=family)
    except (OSError, TypeError) as error:  # the second is a host that is no name at all
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ConfigError(
            f"Cannot listen on {host}, port {number}: {cause}. Choose another --host or --port."
        ) from None
    with listener:
        # Connections inherit it. Without it, each answer waits 40 ms between its head and its body.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Port(f"http://{in_url}:{listener.getsockname()[1]}", listener)


@contextmanager
def serving(app: ASGIApp, host: str, number: int) -> Iterator[str]:
    """Gives the base URL."""
    with listening(host, number) as port, port.serving(app):
        yield port.url


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_news(record: logging.LogRecord) -> bool:
    """uvicorn says in a line that it cut requests short to stop, and then gives a traceback for each."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
