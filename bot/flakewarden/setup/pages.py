"""A few pages on loopback, for as long as a command needs a browser."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TypeVar
from urllib.parse import parse_qsl

from flakewarden.errors import ConfigError

T = TypeVar("T")

_HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
    "<style>body{font:1rem/1.5 system-ui;max-width:36rem;margin:4rem auto}button{font:inherit}</style>"
)


@dataclass(frozen=True)
class LocalPage:
    title: str
    html: str
    status: int = 200


class LocalPages(ThreadingHTTPServer):
    """Threads, because browsers open spare connections and leave them silent."""

    timeout = 0.1  # between looks at whether the work is done
    daemon_threads = False  # closing waits for the last page to be sent

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise ConfigError(f"Port {port} cannot be used: {error.strerror}. Pass another --port.") from None
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes: Mapping[str, Callable[[dict[str, str]], LocalPage]] = {}

    def serve_until(self, result: Callable[[], T | None]) -> T:
        while (found := result()) is None:
            self.handle_request()
        return found


class _Handler(BaseHTTPRequestHandler):
    server: LocalPages
    timeout = 2

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser may drop a connection at any time
            super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        route = self.server.routes.get(path)
        page = route(dict(parse_qsl(query))) if route else LocalPage("Not found", "", 404)
        body = f"{_HEAD}<title>{page.title}</title><h1>{page.title}</h1>{page.html}".encode()
        self.send_response(page.status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Silent: a URL here holds the code that buys the App's keys."""
