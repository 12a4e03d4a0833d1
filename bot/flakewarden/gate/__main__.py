"""`gate` alone, which needs only the packages in config/gate-requirements.txt."""

import atexit
import gc
import sys

from flakewarden.errors import exit_on_error


def main() -> None:
    # Modules and tests' names are many objects and no garbage. Scanning them slows the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from flakewarden.gate.cli import gate

    with exit_on_error():
        gate(sys.argv[1:], program="python -m flakewarden.gate")


main()
