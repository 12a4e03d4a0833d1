"""Stands between `go test -exec` and each package's test binary, to give it that package's orders.

`go test -skip` would reach the namesakes in every package. This file runs alone, on the standard library.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
# Go cuts a pattern at each | and / that is outside brackets.
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|.", re.DOTALL)
_STARTED = re.compile(rb"=== RUN +(\S+)$")
# As a failed test, since go-junit-report takes any other failure for a crash.
_STOPPING = b"""=== RUN   TestFlakewarden
    flakewarden: only some tests ran, so this fails in order to stop the script
--- FAIL: TestFlakewarden (0.00s)
FAIL
"""


def main(orders_file: Path, binary: str, *arguments: str) -> int:
    orders = json.loads(orders_file.read_bytes())
    os.environ["GOFLAGS"] = orders["goflags"]  # a test may run go itself
    flags = list(arguments)
    if not binary.removesuffix(".exe").endswith(".test"):  # `go run` comes through here too
        return become([binary, *flags])
    orders_file.with_name("reached").touch()
    spellings = package_names(Path.cwd())
    if skipped := [name for package in spellings for name in orders["skip"].get(package, [])]:
        # The first alternative that fits a test's name decides, so whole tests go ahead of subtests.
        patterns = [*map(exactly, skipped), last_value(flags, "skip")]
        patterns.sort(key=lambda pattern: "/" in pattern)
        flags = with_flags(flags, skip="|".join(filter(None, patterns)))
    if orders["only"] is None:
        return become([binary, *flags])

    names = [name for package in spellings for name in orders["only"].get(package, [])]
    status, has_run = 0, False
    if wanted := within(last_value(flags, "run"), names):
        status, has_run = run_watching([binary, *with_flags(flags, run="|".join(wanted), count="1")], names)
    stopped = orders_file.with_name("stopped")  # so that gotestsum's own retries cannot undo it
    if orders["stop"] == "always" or (orders["stop"] == "after-tests" and has_run):
        stopped.touch()
    if status or not stopped.exists():
        return status
    sys.stdout.buffer.write(_STOPPING)
    return 1


def become(command: list[str]) -> int:
    if sys.platform != "win32":
        os.execv(command[0], command)  # so that go's signals reach the tests
    return subprocess.call(command)


def run_watching(command: list[str], names: list[str]) -> tuple[int, bool]:
    """Gives the exit status, and whether any of these tests ran."""
    has_run = False
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as tests:
        for line in tests.stdout or ():
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
            if started := _STARTED.search(line):
                has_run |= started[1].decode(errors="replace") in names
    return tests.returncode, has_run


def package_names(folder: Path) -> list[str]:
    """Its import path, and its place in the module, by which gotestsum's log calls it."""
    for root in (folder, *folder.parents):
        manifest = root / "go.mod"
        if manifest.is_file() and (module := _MODULE.search(manifest.read_text("utf-8", "replace"))):
            place = folder.relative_to(root)
            return ["/".join([module[1], *place.parts]), place.as_posix()]
    return []


def exactly(name: str) -> str:
    return "/".join(f"^{re.escape(part)}$" for part in name.split("/"))


def within(chosen: str, names: list[str]) -> list[str]:
    """Patterns for what the command's own `-run` chooses of these tests."""
    patterns = []
    for name in sorted(names, key=lambda name: name.count("/")):
        parts = name.split("/")
        for levels in alternatives(chosen):
            if all(map(fits, levels, parts)):
                patterns.append("/".join([exactly(name), *levels[len(parts) :]]))
    return patterns


def alternatives(pattern: str) -> list[list[str]]:
    """Each has an expression for each level of subtests."""
    found, depth = [[""]], 0
    for piece in _PIECE.findall(pattern):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            found.append([""])
        elif piece == "/" and not depth:
            found[-1].append("")
        else:
            found[-1][-1] += piece
    return found


def fits(expression: str, part: str) -> bool:
    try:
        return re.search(expression.replace(" ", "_"), part) is not None
    except re.error:  # of a kind that only Go reads
        return True


def last_value(flags: list[str], name: str) -> str:
    prefix = f"-test.{name}="
    return next((flag.removeprefix(prefix) for flag in reversed(flags) if flag.startswith(prefix)), "")


def with_flags(flags: list[str], **values: str) -> list[str]:
    """Ours go first, since a test binary reads no flag after its first plain argument."""
    prefixes = tuple(f"-test.{name}=" for name in values)
    kept = [flag for flag in flags if not flag.startswith(prefixes)]
    return [*(f"-test.{name}={value}" for name, value in values.items()), *kept]


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
