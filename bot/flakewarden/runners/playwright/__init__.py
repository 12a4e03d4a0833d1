"""Playwright Test."""

from flakewarden.runners.playwright.dialect import PlaywrightDialect
from flakewarden.runners.playwright.locator import PlaywrightLocator
from flakewarden.runners.playwright.log import PlaywrightLog
from flakewarden.runners.preload.driver import PreloadDriver
from flakewarden.runners.runner import Runner

RUNNER = Runner(
    "playwright",
    dialect=PlaywrightDialect(),
    locator=PlaywrightLocator(),
    log=PlaywrightLog,
    driver=PreloadDriver("playwright"),
)
