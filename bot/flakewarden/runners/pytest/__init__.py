"""pytest, with or without our plugin."""

from flakewarden.runners.pytest.dialect import PytestDialect
from flakewarden.runners.pytest.driver import PytestDriver
from flakewarden.runners.pytest.locator import PytestLocator
from flakewarden.runners.pytest.log import PytestLog
from flakewarden.runners.runner import Runner

RUNNER = Runner(
    "pytest", dialect=PytestDialect(), locator=PytestLocator(), log=PytestLog, driver=PytestDriver()
)
