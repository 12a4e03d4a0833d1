"""go test, also through gotestsum or go-junit-report."""

from flakewarden.runners.go.dialect import GoDialect
from flakewarden.runners.go.driver import GoDriver
from flakewarden.runners.go.locator import GoLocator
from flakewarden.runners.go.log import GoLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("go", dialect=GoDialect(), locator=GoLocator(), log=GoLog, driver=GoDriver())
