"""Python's unittest."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.unittest.dialect import UnittestDialect

RUNNER = Runner("unittest", dialect=UnittestDialect())
