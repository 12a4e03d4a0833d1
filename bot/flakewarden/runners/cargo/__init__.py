"""cargo test and cargo nextest."""

from flakewarden.runners.cargo.dialect import CargoDialect
from flakewarden.runners.cargo.driver import NextestDriver
from flakewarden.runners.cargo.locator import CargoLocator
from flakewarden.runners.cargo.log import CargoLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("cargo", dialect=CargoDialect(), locator=CargoLocator(), log=CargoLog, driver=NextestDriver())
