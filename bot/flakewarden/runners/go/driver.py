"""Steers `go test`, also under gotestsum or in a script, through `-exec` in GOFLAGS."""

import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from flakewarden.model.identity import TestId
from flakewarden.runners.arguments import program_of, split_at, take
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach
from flakewarden.runners.project_report import collect_report, expect_report
from flakewarden_shared.matching import may_be_in

_LAUNCHER = Path(__file__).with_name("launcher.py")
_OWN_EXEC = re.compile(r"""(?:^|[\s'"])--?exec[= ]""")
_GOTESTSUM = re.compile(r"gotestsum(@\S+)?")
_TOO_OLD = re.compile(r"go1\.1\d\b")
_REPORT, _GOTESTSUM_REPORT = "go-test.json", "gotestsum.json"


class GoDriver(Driver):
    def recognises(self, command: Sequence[str]) -> bool:
        return bool(_after_go_test(command) or _after_gotestsum(command))

    def launch(self, plain: Launch, orders: Orders) -> Launch:
        launch = plain
        if orders.skip or orders.only is not None:  # not always, since -exec turns Go's test cache off
            launch = _through_launcher(launch, orders)
        elif orders.may_forgive:
            _steerable_goflags(plain)  # a retry may follow
        if orders.only is not None and self.recognises(plain.command):
            launch = _cut_down(launch, orders.only)
        if _after_go_test(plain.command) and not _after_gotestsum(plain.command):
            return _printing_report(launch, orders) if orders.wants_report else launch
        return _under_gotestsum(launch, orders)

    def may_fail_unseen(self, plain: Launch, suite: str) -> bool:
        """A `TestMain` may look for leaks, say, and tells of them only by the exit status."""
        folder = _ask_go(plain, "list", "-e", "-find", "-f={{.Dir}}", "--", suite).strip()
        sources = Path(folder).glob("*_test.go") if folder else ()
        return any(b"func TestMain(" in source.read_bytes() for source in sources)

    def meanwhile(self, orders: Orders) -> None:
        """A script's next gotestsum would write over the report. This one goes on under the new name."""
        with suppress(OSError):  # there is none yet, or Windows holds it
            (orders.reports / _GOTESTSUM_REPORT).rename(orders.reports / f"{time.time_ns()}.json")

    def finish(self, orders: Orders) -> None:
        collect_report(orders)
        if (orders.folder / "orders.json").exists() and not (orders.folder / "reached").exists():
            raise OutOfReach("no Go test was built, or a script replaced the GOFLAGS that gate set")


def _after_go_test(command: Sequence[str]) -> int:
    """Where its arguments start, or 0."""
    pairs = enumerate(pairwise(command), start=2)
    return next((end for end, (go, verb) in pairs if (program_of(go), verb) == ("go", "test")), 0)


def _after_gotestsum(command: Sequence[str]) -> int:
    words = enumerate(command, start=1)
    return next((end for end, word in words if _GOTESTSUM.fullmatch(program_of(word))), 0)


def _steerable_goflags(plain: Launch) -> str:
    """The flags in force, which `go env -w` may have set. Raises `OutOfReach` if ours would not work."""
    version, _, goflags = _ask_go(plain, "env", "GOVERSION", "GOFLAGS").strip().partition("\n")
    if _TOO_OLD.match(version):
        raise OutOfReach(f"{version} has no -skip, which came with Go 1.20")
    if _OWN_EXEC.search(" ".join([goflags, *plain.command])):
        raise OutOfReach("go test has an -exec of its own")
    return goflags


def _through_launcher(plain: Launch, orders: Orders) -> Launch:
    goflags = _steerable_goflags(plain)
    orders_file = orders.folder / "orders.json"
    only = None if orders.only is None else _by_package(orders.only)
    written = {"goflags": goflags, "skip": _by_package(orders.skip), "only": only, "stop": orders.stop}
    orders_file.write_text(json.dumps(written))
    # Go knows both kinds of quote, and no escapes.
    launcher = f'"{sys.executable}" -I -S "{_LAUNCHER}" "{orders_file}"'
    return replace(plain, environ={**plain.environ, "GOFLAGS": f"{goflags} '-exec={launcher}'".strip()})


def _by_package(tests: Iterable[TestId]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for test in tests:
        names[test.suite].append(test.name)
    return names


def _cut_down(launch: Launch, tests: Sequence[TestId]) -> Launch:
    """Leave the first run's coverage alone, and do not link every package's tests again."""
    _, words = take(launch.command, "-coverprofile", "--coverprofile", "-coverpkg", "--coverpkg")
    command: list[str] = []
    for word in words:
        is_pattern = word.endswith("/...") and not word.startswith("-") and "-C" not in words
        packages = _ask_go(launch, "list", "-e", "-find", *word.split()).split() if is_pattern else []
        chosen = [package for package in packages if _may_hold(package, tests)] or [word]
        command += [" ".join(chosen)] if command[-1:] == ["--packages"] else chosen
    return replace(launch, command=command)


def _may_hold(package: str, tests: Sequence[TestId]) -> bool:
    return any(may_be_in(test.suite, (package, test.name)) for test in tests)


def _printing_report(launch: Launch, orders: Orders) -> Launch:
    start = _after_go_test(launch.command)
    command = list(launch.command)
    start += 2 if command[start : start + 1] == ["-C"] else 0  # which has to come first
    launch = replace(launch, stdout_file=orders.reports / _REPORT)
    if "-json" in command or "--json" in command:
        return launch
    return replace(launch, command=[*command[:start], "-json", *command[start:]], show=_as_text)


def _as_text(line: bytes) -> bytes:
    """What `go test -v` would have printed."""
    try:
        return str(json.loads(line).get("Output", "")).encode(errors="replace")
    except (ValueError, AttributeError):
        return line


def _under_gotestsum(launch: Launch, orders: Orders) -> Launch:
    """A script may call it too, so the report is asked for in a variable."""
    own, for_go = split_at(launch.command, ["--"])
    if orders.only is not None and _after_gotestsum(own):
        own = [word for word in own if word.partition("=")[0] != "--rerun-fails"]
        own += ["--junitfile="] if orders.wants_report else []
    launch = replace(launch, command=[*own, *for_go])
    if not orders.wants_report:
        return launch
    flags, _ = take(own, "--jsonfile")
    if chosen := flags[-1] if flags else launch.environ.get("GOTESTSUM_JSONFILE"):
        expect_report(Path(chosen), orders)
        return launch
    return replace(
        launch, environ={**launch.environ, "GOTESTSUM_JSONFILE": str(orders.reports / _GOTESTSUM_REPORT)}
    )


def _ask_go(launch: Launch, *question: str) -> str:
    go = next((word for word in launch.command if program_of(word) == "go"), "go")
    try:
        return subprocess.run(
            [go, *question], env=launch.environ, capture_output=True, encoding="utf-8"
        ).stdout
    except OSError as error:
        raise OutOfReach(f"go cannot be run ({error.strerror})") from error
