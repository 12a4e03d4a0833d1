import pytest

from flakewarden.insights.search import Search
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.policy import Policy
from tests.ci import SUITE

SLICE = TestId(SUITE, "test_slice[a b]")
NODE = "tests/test_views.py::TestViews::test_slice[a b]"


def finds(text, test=SLICE, issue=None):
    return Search(text, Policy().platforms).finds(test, issue)


@pytest.mark.parametrize(
    ("text", "test"),
    [
        ("tests/test_views.py", SLICE),
        (r".\tests\test_views.py", SLICE),
        ("./tests/test_views.py:42", SLICE),
        ("TestViews::test_slice", SLICE),
        ("TestViews.test_slice", SLICE),
        (str(SLICE), SLICE),
        (f"FAILED {NODE} - assert [1] == [2]", SLICE),
        (f"2026-01-01T00:00:00Z [gw0] [ 50%] FAILED {NODE}", SLICE),
        (f"{NODE} FAILED [ 50%]", SLICE),
        (f"FAIL: test_slice ({SUITE}.test_slice)", SLICE),
        ("--- FAIL: TestCart/empty (0.00s)", TestId("example.com/shop", "TestCart/empty")),
        ("test cart::adds ... FAILED", TestId("shop", "cart::adds")),
        ("FAIL src/cart.test.ts > cart > adds", TestId("src/cart.test.ts", "cart > adds")),
        ("CartTest > adds() FAILED", TestId("shop.CartTest", "adds()")),
    ],
)
def test_a_test_is_found_as_people_type_and_runners_print_it(text, test):
    assert finds(text, test)
    assert not finds(text, TestId("tests.test_other", "test_other"))


def test_a_platform_finds_what_is_disabled_there_or_everywhere():
    issues = [Issue(State.MUTED, (Entry.on(SLICE, (name,)),)) for name in ("windows", EVERYWHERE, "linux")]
    assert [finds("Windows", issue=issue) for issue in issues] == [True, True, False]


def test_an_issues_number_is_searched_for_whole():
    assert [finds("#1", issue=Issue(State.MUTED, (), number)) for number in (1, 12)] == [True, False]
