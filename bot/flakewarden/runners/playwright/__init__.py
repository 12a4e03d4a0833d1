"""Playwright Test."""

from flakewarden.runners.playwright.dialect import PlaywrightDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("playwright", dialect=PlaywrightDialect())
