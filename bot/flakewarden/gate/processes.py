"""Ends a command with all that it started. A hung test is seldom the process that `gate` started itself."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """By descent and not by process group: nextest and Playwright give their children groups of their own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    children = defaultdict(list)
    for pid, parent in _parents().items():
        children[parent].append(pid)
    doomed = [process.pid]
    while doomed:
        pid = doomed.pop()
        doomed += children.pop(pid, [])
        with suppress(OSError):  # it has just ended, or belongs to another user
            os.kill(pid, signal.SIGKILL)


def _parents() -> dict[int, int]:
    """Of every process. A slim Linux image has no `ps`, and macOS no /proc."""
    if sys.platform != "linux":
        listing = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False)
        return {int(pid): int(parent) for pid, parent in map(bytes.split, listing.stdout.splitlines())}
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            _state, parent, *_ = stat.read_bytes().rpartition(b")")[2].split()
            parents[int(stat.parent.name)] = int(parent)
    return parents
