"""Gradle's reports, where its retry plugin repeats a test's entry."""

import re
from collections import Counter

from flakewarden.model.results import add_up
from flakewarden.runners import jvm
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.dialect import Signs, only_failed
from flakewarden.runners.entries import Batch, Findings

_CHILDREN = ["properties", "system-out", "system-err"]
# Methods may share a display name, and JUnit 5 reuses "[1] a" in each. A method's own name is unique.
_METHOD = re.compile(r"[\w$]+(\[.*\])?|(?!\[\d+\]).*\S\(.*\)")
_ROW = re.compile(r"\[(\d{1,9})\]|repetition (\d{1,9}) of ")


class GradleDialect(jvm.JvmDialect):
    alarms = (
        Alarm(r"Execution failed for task '(?![^'\n]*[tT]ests?')", "a task other than the tests failed"),
        Alarm(r"Process 'Gradle Test Executor \d+' finished with non-zero exit", "a test JVM died"),
    )

    def wrote(self, signs: Signs) -> bool:
        return signs.is_root and "hostname" in signs.attributes and signs.children == _CHILDREN

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        super().settle(batch, signs, findings)
        class_name = signs.titles[-1]
        rows = _rows_by_number(batch) if batch.repeats else Counter()
        for (suite, name), series in list(batch.repeats.items()):
            # Every method's third row follows a second, so one that is left over was run again.
            number = _number_of(name)
            is_left_over = number > 1 and rows[number] - rows[number - 1] >= len(series) - 1
            is_one_test = is_left_over or (number and findings.succeeded) or _METHOD.fullmatch(name)
            if suite == class_name and all(map(only_failed, series[:-1])) and is_one_test:
                batch.tests[suite, name] = add_up(batch.repeats.pop((suite, name)), one_test=True)


def _rows_by_number(batch: Batch) -> Counter[int]:
    return Counter(_number_of(key[1]) for key in batch.tests for _ in batch.repeats.get(key, [None]))


def _number_of(name: str) -> int:
    row = _ROW.match(name)
    return int(row[1] or row[2]) if row else 0
