"""Xcode's XCTest and Swift Testing."""

from flakewarden.runners.runner import Runner
from flakewarden.runners.xcode.dialect import XcodeDialect

RUNNER = Runner("xcode", dialect=XcodeDialect())
