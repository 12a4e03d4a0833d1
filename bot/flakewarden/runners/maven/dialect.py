"""Surefire's reports, which name their schema."""

from flakewarden.runners import jvm
from flakewarden.runners.dialect import Signs


class MavenDialect(jvm.JvmDialect):
    def wrote(self, signs: Signs) -> bool:
        return "maven.apache.org/surefire" in signs.attributes.get("xsi:noNamespaceSchemaLocation", "")
