"""TestNG's JUnit reports, whose dates end in the name of a time zone."""

import re

from flakewarden.runners import jvm
from flakewarden.runners.dialect import Signs

_DATE = re.compile(r"(?:\d{4}-\d\d-\d\dT|\d\d? \w{3} \d{4} )\d\d:\d\d:\d\d [A-Z]{3,5}")


class TestNgDialect(jvm.JvmDialect):
    def wrote(self, signs: Signs) -> bool:
        is_dated_so = _DATE.fullmatch(signs.attributes.get("timestamp", "")) is not None
        return signs.is_root and "hostname" in signs.attributes and is_dated_so
