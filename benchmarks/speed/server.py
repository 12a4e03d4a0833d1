"""A real `flakewarden serve`, in a process of its own."""

import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile

from benchmarks.speed.product import COMMAND, environment

_TOKEN = "only-for-this-benchmark"
_PATIENCE = 300


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    log: Path

    def get(self, path: str) -> str:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {_TOKEN}"})
            reply = connection.getresponse()
            body = reply.read().decode()
        assert reply.status == 200, body
        return body

    def until(self, condition: Callable[[], object]) -> None:
        _until(condition, self.log)


@contextmanager
def serving(folder: Path, *flags: str, **variables: str) -> Iterator[Server]:
    command, env = (
        [*COMMAND, "serve", "--port=0", *flags],
        environment(FLAKEWARDEN_API_TOKEN=_TOKEN, **variables),
    )
    with NamedTemporaryFile() as file, subprocess.Popen(command, cwd=folder, env=env, stderr=file) as process:
        log = Path(file.name)

        def ports() -> list[str]:
            assert process.poll() is None, log.read_text()
            return re.findall(r"Listening on \S+:(\d+)", log.read_text())

        try:
            _until(ports, log)
            server = Server(process.pid, int(ports()[0]), log)
            server.get("/healthz")
            yield server
        finally:
            process.kill()


def _until(condition: Callable[[], object], log: Path) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
