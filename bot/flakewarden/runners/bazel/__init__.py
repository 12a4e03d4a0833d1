"""Bazel, which writes a report for a target that left none."""

from flakewarden.runners.bazel.dialect import BazelDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("bazel", dialect=BazelDialect())
