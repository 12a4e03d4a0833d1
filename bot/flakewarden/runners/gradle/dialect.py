"""Gradle's reports, where its retry plugin repeats a test's entry."""

import re

from flakewarden.model.results import add_up
from flakewarden.runners import jvm
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.dialect import Signs, only_failed
from flakewarden.runners.entries import Batch, Findings

_CHILDREN = ["properties", "system-out", "system-err"]
# Methods may share a display name, and JUnit 5 reuses "[1] a" in each. A method's own name is unique.
_METHOD = re.compile(r"[\w$]+(\[.*\])?|(?!\[\d+\]).*\S\(.*\)")


class GradleDialect(jvm.JvmDialect):
    alarms = (
        Alarm(r"Execution failed for task '(?![^'\n]*[tT]ests?')", "a task other than the tests failed"),
        Alarm(r"Process 'Gradle Test Executor \d+' finished with non-zero exit", "a test JVM died"),
    )

    def wrote(self, signs: Signs) -> bool:
        return signs.is_root and "hostname" in signs.attributes and signs.children == _CHILDREN

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        class_name = signs.titles[-1]
        for (suite, name), series in list(batch.repeats.items()):
            if suite == class_name and all(map(only_failed, series[:-1])) and _METHOD.fullmatch(name):
                batch.tests[suite, name] = add_up(batch.repeats.pop((suite, name)), one_test=True)
