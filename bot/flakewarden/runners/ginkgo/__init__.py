"""Ginkgo, when it writes its own report."""

from flakewarden.runners.ginkgo.dialect import GinkgoDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("ginkgo", dialect=GinkgoDialect())
