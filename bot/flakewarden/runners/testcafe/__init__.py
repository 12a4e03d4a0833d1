"""TestCafe."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.testcafe.dialect import TestCafeDialect

RUNNER = Runner("testcafe", dialect=TestCafeDialect())
