"""Gradle."""

from flakewarden.runners.gradle.dialect import GradleDialect
from flakewarden.runners.gradle.locator import GradleLocator
from flakewarden.runners.gradle.log import GradleLog
from flakewarden.runners.runner import Runner

RUNNER = Runner("gradle", dialect=GradleDialect(), locator=GradleLocator(), log=GradleLog)
