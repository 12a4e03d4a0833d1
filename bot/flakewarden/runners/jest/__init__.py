"""Jest."""

from flakewarden.runners.jest.dialect import JestDialect
from flakewarden.runners.jest.locator import JestLocator
from flakewarden.runners.jest.log import JestLog
from flakewarden.runners.preload.driver import PreloadDriver
from flakewarden.runners.runner import Runner

RUNNER = Runner(
    "jest", dialect=JestDialect(), locator=JestLocator(), log=JestLog, driver=PreloadDriver("jest")
)
