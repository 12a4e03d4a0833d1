"""node --test."""

from flakewarden.runners.node.dialect import NodeDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("node", dialect=NodeDialect())
