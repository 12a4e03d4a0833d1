"""Karma, through karma-junit-reporter."""

from flakewarden.runners.karma.dialect import KarmaDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("karma", dialect=KarmaDialect())
