import argparse
import gc
import time
from pathlib import Path

from benchmarks.decisions.dune import replay
from benchmarks.decisions.report import FULL, QUICK, report


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.decisions",
        description="Simulate CI under flakewarden's rules and three others, and print tables in Markdown.",
        epilog="Example: python -m benchmarks.decisions --full --dune dune_ci_history.csv.gz",
    )
    parser.add_argument("--full", action="store_true", help="the run that docs/benchmarks.md reports")
    parser.add_argument("--dune", type=Path, metavar="FILE", help="also replay Dune's history from this file")
    options = parser.parse_args()

    gc.set_threshold(200_000)  # a world is a million objects, which the default would scan again and again
    print("### Dune's history\n")
    if options.dune is None:
        print("Skipped: name its file with --dune.\n")
    elif not options.dune.is_file():
        print(f"Skipped: {options.dune} is not a file.\n")
    else:
        try:
            print(*replay(options.dune), sep="\n", end="\n\n")
        except (OSError, EOFError, LookupError, TypeError, ValueError) as error:
            parser.error(f"{options.dune} is not Dune's history ({error!r}). dune.py describes the file.")
    for part in report(FULL if options.full else QUICK):
        print(part, end="\n\n", flush=True)
    print(f"Brackets hold 95% intervals. This took {time.process_time():.0f} seconds of CPU.")


if __name__ == "__main__":
    main()
