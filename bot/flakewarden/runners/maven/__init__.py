"""Maven's Surefire and Failsafe."""

from flakewarden.runners.maven.dialect import MavenDialect
from flakewarden.runners.maven.locator import MavenLocator
from flakewarden.runners.maven.log import MavenLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("maven", dialect=MavenDialect(), locator=MavenLocator(), log=MavenLog)
