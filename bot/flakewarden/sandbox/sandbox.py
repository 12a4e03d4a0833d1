"""The sandbox itself: the state, served on two ports."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from . import site
from .api.gateway import Gateway
from .faults import Fault
from .messages import Handler, Refusal, Request, Response
from .routes import ROUTES
from .server import Server
from .state.hub import Hub
from .storage import Storage
from .traffic import LoggedRequest, PlannedFault


class Sandbox(Hub):
    """A GitHub that serves for the length of a `with` block.

    With `prefix="/api/v3"` its API lies where that of a GitHub Enterprise Server does.
    """

    def __init__(self, *, prefix: str = "") -> None:
        super().__init__()
        self.requests: list[LoggedRequest] = []
        """What the API was asked, in order of arrival."""
        self.downloads: list[LoggedRequest] = []
        """What the storage host was asked."""
        self.faults: list[PlannedFault] = []
        """What `fail` has planned. Clear it to end all faults."""
        self.pick_fault: Callable[[Request], Fault | None] = lambda _: None
        """Asked, one request at a time, about each that no planned fault strikes. For seeded tests."""
        self._prefix = prefix
        self._storage = Storage(self)
        self._api = Gateway(self, self._storage, ROUTES)

    def __enter__(self) -> Self:
        self._servers = main, storage = Server(self._serve_main, self.now), Server(self._serve_blob, self.now)
        self.web_url, self.url, self._storage.url = main.url, main.url + self._prefix, storage.url
        return self

    def __exit__(self, *_: object) -> None:
        for server in self._servers:
            server.stop()
        # A client that outlives GitHub's errors would outlive the sandbox's own bugs too, and hide them.
        if crashes := [crash for server in self._servers for crash in server.crashes]:
            raise ExceptionGroup("The sandbox crashed while it answered.", crashes)

    @property
    def writes(self) -> list[LoggedRequest]:
        return [request for request in self.requests if request.method != "GET"]

    def fail(
        self, fault: Fault, *, method: str | None = None, path: str = "", skip: int = 0, times: int | None = 1
    ) -> PlannedFault:
        """Let `skip` matching requests pass, then strike `times` of them (None: all) with a fault.

        `path` is a regular expression, searched for. Downloads match too, as `/blobs/ARTIFACT_ID`.
        Of several faults due for one request, the one planned first strikes and the others wait.
        """
        planned = PlannedFault(fault=fault, method=method, path=path, skip=skip, times=times)
        self.faults.append(planned)
        return planned

    def _serve_main(self, request: Request) -> Response:
        if page := site.answer(request, self):
            return page
        if not request.path.startswith(f"{self._prefix}/"):
            return Refusal(404, "Not Found").response
        return self._serve(
            replace(request, path=request.path.removeprefix(self._prefix)), self._api, self.requests
        )

    def _serve_blob(self, request: Request) -> Response:
        return self._serve(request, self._storage, self.downloads)

    def _serve(self, request: Request, handler: Handler, log: list[LoggedRequest]) -> Response:
        entry = LoggedRequest(request.method, request.path, request.query, request.headers, request.body)
        with self.lock:
            log.append(entry)
            fault = self._fault_for(request)
        # The lock is free again, so that a slow fault holds up no other request.
        response = fault(request, handler) if fault else handler(request)
        entry.status = response.status
        return response

    def _fault_for(self, request: Request) -> Fault | None:
        due = [planned for planned in self.faults if planned.is_due(request)]
        if not due:
            return self.pick_fault(request)
        due[0].hits += 1
        return due[0].fault
