"""A throwaway PostgreSQL, from this machine's own binaries.

`python -m tests.postgres COMMAND...` runs a command with one started, for all of its tests to share.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

SHARED_URL = "FLAKEWARDEN_TEST_POSTGRES"
MISSING = "PostgreSQL's server is not installed. Install the package postgresql, with apt-get or brew."


def binaries():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="flakewarden-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._run(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder / 'log'}", f"--options={options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [binaries() / program, *arguments, f"--pgdata={self._folder / 'data'}"]
        done = subprocess.run(
            command, user=self._user, cwd=self._folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr


if __name__ == "__main__":
    if not binaries():
        sys.exit(MISSING)
    with Postgres() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {SHARED_URL: server.url}))
