"""The command line."""

import atexit
import gc
import sys

from flakewarden.errors import exit_on_error


def main() -> None:
    # Libraries and tests' names are many objects and no garbage. Scanning them slows the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    with exit_on_error():
        # Every test job starts `gate`, which has its own parser and need not wait for the other commands.
        if sys.argv[1:2] == ["gate"]:
            from flakewarden.gate.cli import gate

            gate(sys.argv[2:], program="flakewarden gate")
            sys.exit(0)
        from flakewarden.cli.commands import app

        app(prog_name="flakewarden")
