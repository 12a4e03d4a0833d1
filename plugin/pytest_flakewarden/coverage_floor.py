"""pytest-cov fails a run whose coverage is under the project's floor."""

from __future__ import annotations

import pytest


def waive_coverage_floor(config: pytest.Config) -> None:
    """For a run that picks a few tests, which could never reach it."""
    if plugin := config.pluginmanager.get_plugin("_cov"):
        plugin.options.cov_fail_under = 0
