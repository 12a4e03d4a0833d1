"""Mocha, and Cypress, which is built on it."""

from flakewarden.runners.mocha.dialect import MochaDialect
from flakewarden.runners.mocha.locator import MochaLocator
from flakewarden.runners.mocha.log import MochaLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("mocha", dialect=MochaDialect(), locator=MochaLocator(), log=MochaLog)
