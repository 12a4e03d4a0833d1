"""TestNG, where it writes JUnit XML itself."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.testng.dialect import TestNgDialect

RUNNER = Runner("testng", dialect=TestNgDialect())
