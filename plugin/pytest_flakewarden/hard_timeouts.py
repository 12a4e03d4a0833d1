"""Gets a word in before pytest-timeout's thread method ends the process, which leaves no report."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import pytest

from pytest_flakewarden.collector import CRASH


def before_hard_timeout(config: pytest.Config, last_words: Callable[[pytest.TestReport], None]) -> None:
    """`last_words` gets a report like xdist's of a crash, in the timer's thread."""
    plugin: Any = sys.modules.get("pytest_timeout")
    end_process = getattr(plugin, "timeout_timer", None)
    if end_process is None:
        return

    def speak_first(item: pytest.Item, settings: Any) -> None:
        try:
            if settings.disable_debugger_detection or not plugin.is_debugging():
                last_words(_crash_report(item, settings.timeout))
        finally:
            end_process(item, settings)

    # It has hooks for setting its timer, but none for when the timer fires.
    patch = pytest.MonkeyPatch()
    patch.setattr(plugin, "timeout_timer", speak_first)
    config.add_cleanup(patch.undo)


def _crash_report(item: pytest.Item, seconds: float) -> pytest.TestReport:
    message = f"Timeout (>{seconds}s) from pytest-timeout, which ended the run"
    return pytest.TestReport(item.nodeid, item.location, {}, "failed", message, CRASH)  # type: ignore[arg-type]
