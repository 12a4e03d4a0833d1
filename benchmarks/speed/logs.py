"""Reading job logs: speed and memory, and on pytest's the same beside flake-doctor's parser."""

import importlib
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import cost
from benchmarks.speed.figures import Figure
from benchmarks.speed.scale import FULL
from flakewarden.reports import JobReport, Source, read_reports

_FOLDER = "FLAKEWARDEN_BENCH_LOGS"  # of real logs, if there are some
_FIXTURES = Path(__file__).parents[2] / "tests" / "reports" / "logs"
_STAMP = "2026-01-05T10:00:00.0000000Z "
_CHATTER = (
    f"{_STAMP}\x1b[32mINFO\x1b[0m  shop.orders: order 4711 was stored in 12 ms, and its receipt was sent\n"
)


def logs(bench: Bench) -> Iterator[Figure]:
    size = 20 if bench.scale is FULL else 1
    small, large = (_chatty(bench.folder, megabytes) for megabytes in (size, 10 * size))
    yield _against_target("A pytest log that is mostly its tests' output", _speed([small], _read, bench))
    verbose = _verbose(bench.folder, bench.scale.tests)
    yield Figure(
        "A pytest log in which every line names a test", f"{_speed([verbose], _read, bench):.0f} MB/s"
    )
    low, high = _peak_apart(small), _peak_apart(large)
    peaks = f"{low:.0f} MB and {high:.0f} MB"
    yield Figure(f"Memory for logs of {size} MB and {10 * size} MB", peaks, "flat", high < 1.2 * low)

    folder = Path(os.environ.get(_FOLDER, _FIXTURES))
    paths = sorted(folder.glob("*.log"))
    speed = _speed(paths, _read, bench)
    name = f"The {len(paths)} logs in {'that folder' if _FOLDER in os.environ else 'the tests'}"
    yield _against_target(name, speed) if _FOLDER in os.environ else Figure(name, f"{speed:.0f} MB/s")
    yield from _beside_flake_doctor([path for path in paths if "pytest" in path.name], bench)


def _beside_flake_doctor(paths: list[Path], bench: Bench) -> Iterator[Figure]:
    ours = sum(result.fails_job for path in paths for result in _read(path).results.values())
    yield Figure(f"… the {len(paths)} of pytest", f"{_speed(paths, _read, bench):.0f} MB/s, {ours} failures")
    if not find_spec("flake_doctor"):
        yield Figure("… by flake-doctor", "not installed")
        return
    parse_log = importlib.import_module("flake_doctor.logs").parse_log

    def failures(path: Path) -> int:
        result = parse_log(path.read_text(encoding="utf-8-sig", errors="replace"))
        return len({*result.failed, *result.errors})

    theirs = sum(map(failures, paths))
    yield Figure("… by flake-doctor", f"{_speed(paths, failures, bench):.0f} MB/s, {theirs} failures")


def _against_target(name: str, speed: float) -> Figure:
    return Figure(name, f"{speed:.0f} MB/s", "at least 20", speed >= 20)


def _read(path: Path) -> JobReport:
    return read_reports([Source(path, path.name)])


def _speed(paths: list[Path], read: Callable[[Path], object], bench: Bench) -> float:
    def least(path: Path) -> float:
        return min(cost(partial(read, path), time.thread_time).cpu for _ in range(1 + bench.scale.repeats))

    return sum(path.stat().st_size for path in paths) / 1e6 / sum(map(least, paths))


def _chatty(folder: Path, megabytes: int) -> Path:
    path = folder / f"{megabytes}.log"
    with path.open("w") as log:
        log.write(f"{_STAMP}===== test session starts =====\n")
        log.writelines(_CHATTER for _ in range(megabytes * 10**6 // len(_CHATTER)))
        log.write(f"{_STAMP}===== 1 passed in 60.00s =====\n")
    return path


def _verbose(folder: Path, tests: int) -> Path:
    results = (f"tests/test_{n // 50}.py::test_case_{n} PASSED".ljust(73) + "[ 50%]" for n in range(tests))
    lines = ["===== test session starts =====", *results, f"===== {tests} passed in 60.00s ====="]
    path = folder / "verbose.log"
    path.write_text("".join(f"{_STAMP}{line}\n" for line in lines))
    return path


def _peak_apart(path: Path) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak, path).result()


def _peak(path: Path) -> float:
    assert not _read(path).incomplete
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6
