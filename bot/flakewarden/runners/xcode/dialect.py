"""Xcode's reports, which mark each retry."""

from collections import Counter

from flakewarden.model.results import add_up
from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import Batch, Findings


class XcodeDialect(Dialect):
    def wrote(self, signs: Signs) -> bool:
        return bool(signs.marked_retries)

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        marked = Counter(signs.marked_retries)
        for key, series in list(batch.repeats.items()):
            if marked[key] == len(series) - 1:  # two unmarked entries are two tests
                batch.tests[key] = add_up(batch.repeats.pop(key), one_test=True)
                if series[-1].failures:  # Swift Testing also retries the tests that passed
                    findings.unretried.add(key)
