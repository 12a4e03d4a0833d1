"""Repeats a test that the pull request says it fixes. The first failure is its result."""

from __future__ import annotations

import time

import pytest

from pytest_flakewarden.retries import TrySeries


class FixProof(TrySeries):
    def __init__(self, item: pytest.Item, *, times: int, seconds: float) -> None:
        super().__init__(item)
        self._times = times
        self._deadline = time.monotonic() + seconds

    def ends_with(self, outcome: str) -> bool:
        if outcome != "passed" or self.session_is_ending:
            return True
        return self.tries >= self._times or time.monotonic() > self._deadline
