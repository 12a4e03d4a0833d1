import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import (
    clocks,
    commands,
    deciding,
    following,
    growth,
    latency,
    logs,
    processes,
    reading,
    serving,
)
from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import Engine, PostgreSQL, SQLite
from benchmarks.speed.figures import Figure
from benchmarks.speed.scale import FULL, QUICK

ON_A_DATABASE: dict[str, Callable[[Bench, Engine], Iterator[Figure]]] = {
    "ingest": reading.ingest,
    "storage": reading.storage,
    "memory": processes.memory,
    "decide": deciding.decide,
    "jobs": growth.small_jobs,
    "flaky": growth.flaky_tests,
    "names": growth.dead_names,
    "why": deciding.why,
    "dashboard": serving.dashboard,
    "list": serving.disabled_list,
    "webhook": latency.webhook_to_list,
    "requests": reading.requests,
    "busy": following.busy,
    "workers": processes.workers,
}
ON_A_TEST_MACHINE = {"plugin": commands.plugin, "start": commands.start, "logs": logs.logs}
ROWS = [*ON_A_DATABASE, *ON_A_TEST_MACHINE]

_SERVER = "FLAKEWARDEN_TEST_POSTGRES"


def main(arguments: list[str]) -> None:
    options = _options(arguments)
    rows = [ON_A_DATABASE[name] for name in options.rows if name in ON_A_DATABASE]
    others = [ON_A_TEST_MACHINE[name] for name in options.rows if name in ON_A_TEST_MACHINE]
    on_postgresql = rows and options.database != "sqlite"
    if on_postgresql and not os.environ.get(_SERVER):
        # That command starts a server, and runs this one again with its URL.
        module = (sys.executable, "-m")
        sys.exit(subprocess.call([*module, "tests.postgres", *module, "benchmarks.speed", *arguments]))

    with TemporaryDirectory() as folder:
        bench = Bench(QUICK if options.quick else FULL, Path(folder))
        if rows and options.database != "postgresql":
            sqlite = SQLite(bench.folder)
            _print_table(sqlite.name, (row(bench, sqlite) for row in rows))
        if on_postgresql:
            with PostgreSQL.at(os.environ[_SERVER]) as server:
                _print_table(server.name, (row(bench, server) for row in rows))
        if others:
            _print_table("No database", (row(bench) for row in others))
    print(
        f"Times are of CPU. This took {time.process_time() + clocks.children():.0f} seconds of it, "
        f"on {os.cpu_count()} cores with a load of {os.getloadavg()[1]:.1f}."
    )


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description="Measure flakewarden's speed and size, and print tables in Markdown.",
        epilog="Example: python -m benchmarks.speed ingest memory --database sqlite",
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; default: all")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], help="default: both")
    parser.add_argument("--quick", action="store_true", help="so small that it shows only that it runs")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}. Choose from {', '.join(ROWS)}.")
    if sys.platform != "linux":
        parser.error("it reads CPU time and memory from /proc. Run it on Linux.")
    options.rows = options.rows or ROWS
    return options


def _print_table(title: str, rows: Iterator[Iterator[Figure]]) -> None:
    print(f"| {title} | Measured | Target |\n|---|---|---|")
    for figure in chain.from_iterable(rows):
        print(figure, flush=True)
    print()


if __name__ == "__main__":
    main(sys.argv[1:])
