import pytest

from flakewarden.rules.namesakes import distinct_tests, tell_apart
from tests.rules.builders import RETRY, TEST, Repo


@pytest.mark.parametrize(
    ("reported", "flakes_by_scope"),
    [
        (["chromium", "web:chromium"], {"": 2}),
        (["chromium", "web:chromium", "web:firefox"], {"web:chromium": 2, "web:firefox": 1}),
        (["chromium", "web:chromium", "app:chromium"], {"chromium": 1, "web:chromium": 1, "app:chromium": 1}),
    ],
)
def test_a_project_is_one_test_with_the_only_folder_that_holds_it(reported, flakes_by_scope):
    ci, names = Repo(), [TEST.within(scope) for scope in reported]
    ci.run(*({name: RETRY} for name in names))
    evidence = ci.evidence()
    histories = tell_apart(evidence.histories, evidence.timeline)
    assert {test.scope: len(history.failed) for test, history in histories.items()} == flakes_by_scope
    assert set(distinct_tests(names)) == set(histories)
