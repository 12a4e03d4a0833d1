"""What a test is called in the report, and which listed names cover it.

The bot has the same rules. tests/matching_cases.json holds the two to each other.
"""

from __future__ import annotations

import re

from _pytest.junitxml import bin_xml_escape, mangle_test_address

ANY_MODULE = "__main__."

_AFTER_FIRST_WORD = re.compile(r"\W.*", re.DOTALL)


def suite_and_name(node_id: str, prefix: str | None = None) -> tuple[str, str]:
    """The `classname` and `name` of a test in pytest's report, under `--junit-prefix=prefix`."""
    *parts, name = mangle_test_address(node_id)
    suite = ".".join([prefix, *parts] if prefix else parts)
    return suite, name if name.isprintable() else bin_xml_escape(name)


def covering_names(name: str) -> tuple[str, ...]:
    """A name without parameters covers all of them."""
    stem = name.partition("[")[0]
    return (name, stem) if stem and name.endswith("]") else (name,)


def covering_suites(suite: str) -> tuple[str, str]:
    return suite, ANY_MODULE + suite.rpartition(".")[2]


def first_word(name: str) -> str:
    """What a name shares with its other spellings and with every name that covers it."""
    return name if name.isidentifier() else _AFTER_FIRST_WORD.sub("", name)
