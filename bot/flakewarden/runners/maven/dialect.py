"""Surefire's reports, which name their schema."""

from flakewarden.runners import jvm
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.dialect import Signs


class MavenDialect(jvm.JvmDialect):
    alarms = (
        Alarm(r"\[INFO\] .{1,200} SKIPPED$", "Maven skipped a module. Add -Dmaven.test.failure.ignore"),
        Alarm(r"Failed to execute goal (?!\S*maven-(?:surefire|failsafe)-plugin)", "another goal failed"),
        Alarm(r"The forked VM terminated|There was (?:a timeout|an error) in the fork", "a test JVM died"),
    )

    def wrote(self, signs: Signs) -> bool:
        return "maven.apache.org/surefire" in signs.attributes.get("xsi:noNamespaceSchemaLocation", "")
