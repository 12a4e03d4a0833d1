"""Jest."""

from flakewarden.runners.jest.dialect import JestDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("jest", dialect=JestDialect())
