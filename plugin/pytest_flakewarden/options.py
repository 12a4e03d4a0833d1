"""The plugin's options. Each comes from its flag, else its variable, else its ini key."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

import pytest

DEFAULT_REPEAT = 50
DEFAULT_REPRO_BUDGET = 120

_NAMES = ("list", "platform", "rerun_disabled", "repeat", "job_id")
_SYSTEMS = {"linux": "linux", "darwin": "macos", "win32": "windows", "cygwin": "windows"}
_SWITCH = {"1": True, "true": True, "yes": True, "on": True}
_SWITCH |= {"0": False, "false": False, "no": False, "off": False}


class Options(NamedTuple):
    list_source: str | None  # a URL or an absolute path
    platforms: tuple[str, ...]
    rerun_disabled: bool
    repeat: int
    job_id: int | None


class _Setting(NamedTuple):
    text: str
    origin: str  # the flag, variable or key, for messages


def declare(parser: pytest.Parser) -> None:
    group = parser.getgroup("flakewarden", "flakewarden (each also as a variable, such as FLAKEWARDEN_LIST)")

    def add(name: str, ini_type: str, description: str, **flag: str | None) -> None:
        group.addoption(f"--flakewarden-{name}", help=description, default=None, **flag)
        key = f"flakewarden_{name.replace('-', '_')}"
        parser.addini(key, description, type=ini_type, default=None)  # type: ignore[arg-type]

    number = "int" if pytest.version_tuple >= (8, 4) else "string"
    add("list", "string", "Skip and mute the tests on this disabled list.", metavar="FILE|URL")
    add("platform", "args", "A platform besides the operating system.", metavar="NAME", action="append")
    add("rerun-disabled", "bool", "Run only the disabled tests, many times each.", action="store_true")
    add("repeat", number, f"How many times a disabled test is rerun (default {DEFAULT_REPEAT}).", metavar="N")
    add("job-id", number, "The job's id for the report: ${{ job.check_run_id }}.", metavar="ID")
    add(
        "repro-budget",
        number,
        f"How long to look for causes (default {DEFAULT_REPRO_BUDGET}).",
        metavar="SECONDS",
    )

    # Only flags: as a variable or a key, these would take over every run.
    flag = parser.getgroup("flakewarden-repro", "flakewarden: reproducing a flake").addoption
    flag("--flakewarden-repro", metavar="NODEID", help="Find what makes this test fail.")
    flag("--flakewarden-repro-json", metavar="FILE", help="Write what was found to this file.")
    flag("--flakewarden-replay", metavar="REPORT", help="Start from the order and seeds of a failed job.")
    flag("--flakewarden-as-given", action="store_true", help="Run just the named tests, in that order.")
    flag("--flakewarden-seed", type=int, metavar="N", help="Seed `random` before any test is collected.")


def read(config: pytest.Config) -> Options | None:
    """None if no option is set."""
    settings = [_find(config, name) for name in _NAMES]
    if not any(settings):
        return None
    source, platforms, rerun_disabled, repeat, job_id = settings
    options = Options(
        list_source=_locate(config, source) if source else None,
        platforms=_platforms(platforms.text if platforms else ""),
        rerun_disabled=_switch(rerun_disabled) if rerun_disabled else False,
        repeat=_positive(repeat) if repeat else DEFAULT_REPEAT,
        job_id=_positive(job_id) if job_id else None,
    )
    if options.rerun_disabled and not source:
        raise pytest.UsageError(
            "--flakewarden-rerun-disabled needs the disabled list. Add --flakewarden-list=FILE|URL."
        )
    return options


def hide_variables(config: pytest.Config) -> None:
    """From any pytest that a test starts. In a rerun-disabled job, that one would run no test at all."""
    patch = pytest.MonkeyPatch()
    for name in _NAMES:
        patch.delenv(f"FLAKEWARDEN_{name.upper()}", raising=False)
    config.add_cleanup(patch.undo)


def repro_budget(config: pytest.Config) -> int | None:
    setting = _find(config, "repro_budget")
    return _positive(setting) if setting else None


def _find(config: pytest.Config, name: str) -> _Setting | None:
    key = f"flakewarden_{name}"
    try:
        configured = config.getini(key)
    except (TypeError, ValueError, pytest.UsageError) as error:  # which one depends on the version
        raise pytest.UsageError(f"The ini key {key} has a wrong value: {error}") from None
    for value, origin in (
        (config.getoption(key), f"--{key.replace('_', '-')}"),
        (os.environ.get(key.upper()), key.upper()),
        (configured, key),
    ):
        text = ",".join(value) if isinstance(value, list) else str(value).strip()
        # A workflow expression with no value arrives as an empty string.
        if value is not None and text:
            return _Setting(text, origin)
    return None


def _locate(config: pytest.Config, source: _Setting) -> str:
    from flakewarden_shared.sources import is_url  # a run without a list loads nothing more

    if is_url(source.text):
        return source.text
    ini_file = config.inipath if source.origin == "flakewarden_list" else None
    return str((ini_file.parent if ini_file else config.invocation_params.dir) / source.text)


def _platforms(text: str) -> tuple[str, ...]:
    names = [*text.lower().split(","), _SYSTEMS.get(sys.platform, "")]
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def _switch(setting: _Setting) -> bool:
    if setting.text.lower() not in _SWITCH:
        raise pytest.UsageError(f"{setting.origin} is {setting.text!r}. Use true or false.")
    return _SWITCH[setting.text.lower()]


def _positive(setting: _Setting) -> int:
    if not setting.text.isdecimal() or int(setting.text) == 0:
        raise pytest.UsageError(f"{setting.origin} is {setting.text!r}. Use a whole number, 1 or more.")
    return int(setting.text)
