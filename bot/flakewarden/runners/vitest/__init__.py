"""Vitest."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.vitest.dialect import VitestDialect

RUNNER = Runner("vitest", dialect=VitestDialect())
