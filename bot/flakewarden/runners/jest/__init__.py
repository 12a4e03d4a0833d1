"""Jest."""

from flakewarden.runners.jest.dialect import JestDialect
from flakewarden.runners.jest.log import JestLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("jest", dialect=JestDialect(), log=JestLog)
