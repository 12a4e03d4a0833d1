"""Playwright Test."""

from flakewarden.runners.playwright.dialect import PlaywrightDialect
from flakewarden.runners.playwright.log import PlaywrightLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("playwright", dialect=PlaywrightDialect(), log=PlaywrightLog)
