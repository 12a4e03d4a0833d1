"""Python's unittest."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.unittest.dialect import UnittestDialect
from flakewarden.runners.unittest.log import UnittestLog

RUNNER = Runner("unittest", dialect=UnittestDialect(), log=UnittestLog)
