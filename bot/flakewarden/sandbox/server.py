"""A threaded HTTP/1.1 server on loopback that starts and stops at once."""

import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl

from .messages import Handler, Hangup, Request, Response


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler: Handler, now: Callable[[], datetime]) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.handler = handler
        self.now = now
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.crashes: list[Exception] = []
        self._clients: set[socket.socket] = set()
        self._stopping = False
        self._listener = threading.Thread(target=self._listen, name=f"sandbox {self.url}", daemon=True)
        self._listener.start()

    def stop(self) -> None:
        self._stopping = True
        # serve_forever() would notice only at its next poll. One last connection wakes the listener now.
        socket.create_connection(self.socket.getsockname()).close()
        self._listener.join()
        self.server_close()
        for client in self._clients.copy():
            with suppress(OSError):  # its own thread may have closed it meanwhile
                client.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._clients.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._clients.discard(request)
        super().close_request(request)

    def _listen(self) -> None:
        while not self._stopping:
            self.handle_request()


class _Connection(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may time out, or be killed, at any point
            super().handle()

    def _exchange(self) -> None:
        try:
            response = self._answer(self._receive())
        except Hangup as hangup:
            if hangup.wait:
                self.rfile.read()
            self.close_connection = True
        else:
            self._send(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _exchange

    def _receive(self) -> Request:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise Hangup(wait=False)
        path, _, query = self.path.partition("?")
        return Request(
            method=self.command,
            path=path,
            query=dict(parse_qsl(query)),
            headers={name.lower(): value for name, value in self.headers.items()},
            body=body,
            received_at=self.server.now(),
        )

    def _answer(self, request: Request) -> Response:
        try:
            return self.server.handler(request)
        except Hangup:
            raise
        except Exception as crash:  # noqa: BLE001 - raised again when the sandbox stops
            self.server.crashes.append(crash)
            return Response(500, b"The sandbox crashed.")

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        self.send_header("Date", format_datetime(self.server.now(), usegmt=True))
        self.send_header("Content-Length", str(len(response.body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(memoryview(response.body)[: response.cut_at])
        if response.cut_at is not None:
            self.close_connection = True
