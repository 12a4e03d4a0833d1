"""Vitest."""

from flakewarden.runners.preload.driver import PreloadDriver
from flakewarden.runners.runner import Runner
from flakewarden.runners.vitest.dialect import VitestDialect
from flakewarden.runners.vitest.locator import VitestLocator
from flakewarden.runners.vitest.log import VitestLog

RUNNER = Runner(
    "vitest", dialect=VitestDialect(), locator=VitestLocator(), log=VitestLog, driver=PreloadDriver("vitest")
)
