"""What a test is called in the report."""

from __future__ import annotations

import re

from _pytest.junitxml import bin_xml_escape, mangle_test_address

_AFTER_FIRST_WORD = re.compile(r"\W.*", re.DOTALL)


def suite_and_name(node_id: str, prefix: str | None = None) -> tuple[str, str]:
    """The `classname` and `name` of a test in pytest's report, under `--junit-prefix=prefix`."""
    *parts, name = mangle_test_address(node_id)
    suite = ".".join([prefix, *parts] if prefix else parts)
    return suite, name if name.isprintable() else bin_xml_escape(name)


def first_word(name: str) -> str:
    """What a name shares with its other spellings and with every name that covers it."""
    return name if name.isidentifier() else _AFTER_FIRST_WORD.sub("", name)
