"""What `gate` was asked to do."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DEFAULT_REPEAT = 50
DEFAULT_REPEAT_TIMEOUT = 300

_SYSTEM = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}.get(sys.platform, sys.platform)


@dataclass(frozen=True)
class GateOptions:
    command: Sequence[str]
    reports: Sequence[str] = ()  # files, folders or glob patterns. With none, the runner is asked for one
    disabled_list: str | None = None
    platforms: Sequence[str] = ()  # besides the operating system
    runner: str | None = None  # None is to guess it
    output: Path | None = None
    rerun_disabled: bool = False
    repeat: int = DEFAULT_REPEAT
    repeat_timeout: float = DEFAULT_REPEAT_TIMEOUT  # seconds, for each run under `rerun_disabled`
    job_id: int | None = None
    spare_stdout: bool = False  # the command's output goes to stderr

    @property
    def all_platforms(self) -> list[str]:
        return list(dict.fromkeys(name.lower() for name in (*self.platforms, _SYSTEM) if name))
