"""The options and the output of `gate`. It uses argparse, since Typer would bring pydantic and rich."""

import os
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path

from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.gate.options import DEFAULT_REPEAT, DEFAULT_REPEAT_TIMEOUT, GateOptions
from flakewarden.gate.verdict import GateVerdict, run_gate
from flakewarden.model.wording import counted
from flakewarden.runners.arguments import split_at
from flakewarden.runners.registry import DRIVERS
from flakewarden_shared.terminal import print_json, say, warn


def gate(arguments: Sequence[str], *, program: str) -> None:
    options = _read_options(arguments, program, os.environ)
    verdict = run_gate(options, os.environ)
    if options.spare_stdout:
        print_json(_as_json(verdict))
    else:
        _print_verdict(verdict)
    if not verdict.passed:
        failures = (
            [f"{counted(len(verdict.failed), 'failure')} cannot be forgiven."] if verdict.failed else []
        )
        raise FlakewardenError(" ".join(failures + verdict.problems))


def _read_options(arguments: Sequence[str], program: str, environ: Mapping[str, str]) -> GateOptions:
    own, rest = split_at(arguments, ["--"])
    given = _parser(program, environ).parse_args(own)
    if not (command := given.command + rest[1:]):
        raise ConfigError(f"There is no test command. Put it after --, as in: {program} -- npm test")
    platforms = given.platform or environ.get("FLAKEWARDEN_PLATFORM", "").split()
    return GateOptions(
        command,
        reports=given.reports,
        disabled_list=given.list,
        platforms=[name.strip() for names in platforms for name in names.split(",")],
        runner=given.runner,
        output=given.output,
        rerun_disabled=given.rerun_disabled,
        repeat=given.repeat,
        repeat_timeout=given.repeat_timeout,
        job_id=given.job_id,
        spare_stdout=given.json,
    )


def _parser(program: str, environ: Mapping[str, str]) -> ArgumentParser:
    parser = ArgumentParser(
        program,
        usage="%(prog)s [OPTIONS] -- COMMAND...",
        description="Run a test command, and succeed if only disabled tests failed.",
        epilog="Example: %(prog)s --list disabled.json --output junit.xml -- npm test",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("command", nargs="*", metavar="COMMAND", help="The test command, after --.")
    add(
        "--list",
        metavar="FILE|URL",
        default=environ.get("FLAKEWARDEN_LIST"),
        help="The disabled list. Also FLAKEWARDEN_LIST.",
    )
    add(
        "--reports",
        metavar="PATH",
        action="append",
        default=[],
        help="A file, folder or glob that the command writes. May be repeated.",
    )
    add(
        "--platform",
        metavar="NAME",
        action="append",
        help="A platform besides the operating system. May be repeated. Also FLAKEWARDEN_PLATFORM.",
    )
    add("--runner", metavar="NAME", help=f"If the command does not show it: {', '.join(sorted(DRIVERS))}.")
    add("--output", metavar="FILE", type=Path, help="Write one JUnit report, with every attempt.")
    add("--rerun-disabled", action="store_true", help="Run only the disabled tests, many times each.")
    add(
        "--repeat",
        metavar="N",
        type=int,
        default=DEFAULT_REPEAT,
        help="How many times. Default: %(default)s.",
    )
    add(
        "--repeat-timeout",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_REPEAT_TIMEOUT,
        help="With --rerun-disabled, end a repeat that takes longer. Default: %(default)s.",
    )
    add(
        "--job-id",
        metavar="ID",
        type=int,
        default=environ.get("FLAKEWARDEN_JOB_ID") or None,
        help="The job's id, for --output. Also FLAKEWARDEN_JOB_ID.",
    )
    add("--json", action="store_true", help="Print JSON, and nothing else, to standard output.")
    return parser


def _print_verdict(verdict: GateVerdict) -> None:
    for warning in verdict.warnings:
        warn(warning)
    for test, url in verdict.skipped.items():
        say(f"Skipped: {test} {url}")
    for test, result in verdict.repeated.items():
        say(f"Tried: {test}: {result.failures} failed, {result.passes} passed")
    for test, url in verdict.forgiven.items():
        say(f"Forgiven: {test} {url}")
    for test, reason in verdict.failed.items():
        say(f"Failed: {test}: {reason}")
    if verdict.passed:
        say(f"The gate passes, with {counted(len(verdict.forgiven), 'failure')} forgiven.")


def _as_json(verdict: GateVerdict) -> dict[str, object]:
    return {
        "passed": verdict.passed,
        "status": verdict.status,
        "skipped": [{**test.as_fields(), "url": url} for test, url in verdict.skipped.items()],
        "repeated": [
            {**test.as_fields(), "passes": result.passes, "failures": result.failures}
            for test, result in verdict.repeated.items()
        ],
        "forgiven": [{**test.as_fields(), "url": url} for test, url in verdict.forgiven.items()],
        "failed": [{**test.as_fields(), "reason": reason} for test, reason in verdict.failed.items()],
        "problems": verdict.problems,
        "warnings": verdict.warnings,
    }
