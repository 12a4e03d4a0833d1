import argparse
import gc
import json
import time
import tomllib
from dataclasses import asdict
from pathlib import Path

from benchmarks.decisions.history import HistoryError, read_history
from benchmarks.decisions.replay import SETUPS, Replay
from benchmarks.decisions.report import Plan, history_table, report
from benchmarks.decisions.world import HOUR
from flakewarden.model.policy import Policy

_UNSEEN_SEED = 9000  # lower ones were looked at while the rules were tuned


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.json and not options.history:
        parser.error("--json needs --history")
    try:
        policy = Policy.model_validate(tomllib.loads("\n".join(options.set)))
    except ValueError as error:
        parser.error(f"--set: {error}")

    if options.history:
        try:
            _replay(options.history, policy, as_json=options.json)
        except HistoryError as error:
            parser.error(str(error))
        return
    first_seed, share = (_UNSEEN_SEED, 1.0) if options.full else (0, 0.1)
    plan = Plan(
        policy,
        first_seed=first_seed if options.seed is None else options.seed,
        share=options.share or share,
        decide_every=round(options.decide_every * HOUR),
        only=options.only,
    )
    printed = False
    for part in report(plan):
        print(part, end="\n\n", flush=True)
        printed = True
    if not printed:
        parser.error(f'--only: no setting has "{options.only}" in its title')
    print(f"Brackets hold 95% intervals. This took {time.process_time():.0f} seconds of CPU.")


def _replay(path: Path, policy: Policy, *, as_json: bool) -> None:
    history = read_history(path)
    by_setup = {name: Replay(history, policy, setup).play() for name, setup in SETUPS.items()}
    if as_json:
        figures = {name: asdict(totals) for name, totals in by_setup.items()}
        print(json.dumps(figures.pop("default") | figures, indent=2))
    else:
        print(history_table(by_setup))


def _positive(text: str) -> float:
    if not 0.01 <= (number := float(text)) <= 1000:
        raise argparse.ArgumentTypeError("give a number from 0.01 to 1000")
    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.decisions",
        description="Replay a real history through the rules, or simulate CI under them and two others.",
        epilog="Example: python -m benchmarks.decisions --only 'one platform' --set disable.min_flakes=5",
    )
    add = parser.add_argument
    add(
        "--history",
        type=Path,
        metavar="FILE",
        help="replay this .jsonl or .jsonl.xz file, and simulate nothing",
    )
    add("--json", action="store_true", help="print a replay's figures as JSON")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a line of the policy, in TOML")
    add("--full", action="store_true", help="the simulation that docs/benchmarks.md reports")
    add("--only", default="", metavar="WORDS", help="only the settings with these words in their title")
    add("--share", type=_positive, help="of each setting's worlds (0.1; with --full, 1)")
    add("--seed", type=int, help=f"of the first world (0; with --full, {_UNSEEN_SEED})")
    add("--decide-every", type=_positive, default=8, metavar="HOURS", help="at most, after a proof (8)")
    return parser


if __name__ == "__main__":
    gc.set_threshold(200_000)  # a world is a million objects, which the default would scan again and again
    main()
