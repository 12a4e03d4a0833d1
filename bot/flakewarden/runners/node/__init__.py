"""node --test."""

from flakewarden.runners.node.dialect import NodeDialect
from flakewarden.runners.node.log import NodeLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("node", dialect=NodeDialect(), log=NodeLog)
