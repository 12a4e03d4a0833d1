"""An invented test suite, and the report that pytest would write of it."""

from functools import cache

from flakewarden.model.identity import TestId

TRACE = "AssertionError: the reply came too late\n" + "  File tests/client.py, line 40, in wait\n" * 30

_SKIPPED = '<skipped type="pytest.skip" message="needs a GPU">tests/conftest.py:12: needs a GPU</skipped>'
_FAILED = f'<failure message="AssertionError">{TRACE}</failure>'


@cache
def names(count: int) -> list[TestId]:
    return [
        TestId(f"tests.test_module_{n // 200}.TestPart{n // 50}", f"test_behaviour_{n}_holds")
        for n in range(count)
    ]


def junit(count: int) -> str:
    """One test in 20 is skipped, and one in 500 fails."""
    cases = []
    for n, (suite, name) in enumerate(names(count)):
        child = _FAILED if n % 500 == 1 else _SKIPPED if n % 20 == 0 else ""
        start = f'<testcase classname="{suite}" name="{name}" time="0.{n % 997:03}"'
        cases.append(f"{start}>{child}</testcase>" if child else f"{start} />")
    return f'<testsuites><testsuite name="pytest" tests="{count}">{"".join(cases)}</testsuite></testsuites>'
