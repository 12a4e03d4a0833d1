"""RSpec, through rspec_junit_formatter."""

from flakewarden.runners.rspec.dialect import RspecDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("rspec", dialect=RspecDialect())
