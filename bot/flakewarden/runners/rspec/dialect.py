"""RSpec is retried by starting it again with `--only-failures`."""

import re

from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import Batch, Findings

_TITLE = re.compile(r"rspec\d*")  # parallel_tests numbers its processes


class RspecDialect(Dialect):
    def wrote(self, signs: Signs) -> bool:
        return _TITLE.fullmatch(signs.attributes.get("name", "")) is not None

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        batch.may_be_rerun = True
