"""What the rest of the bot may ask of a test runner."""

from dataclasses import dataclass, field

from flakewarden.runners.dialect import Dialect
from flakewarden.runners.driver import Driver
from flakewarden.runners.locator import Locator
from flakewarden.runners.log import LogReader


@dataclass(frozen=True)
class Runner:
    """Each part has a default that claims nothing, so a runner gives only those that it needs."""

    name: str
    dialect: Dialect = field(default_factory=Dialect)
    locator: Locator = field(default_factory=Locator)
    log: type[LogReader] | None = None
    driver: Driver | None = None
