"""Which test is meant, from the name that a person writes to the one that pytest reports.

In each, a person writes `listed`, which the list holds as `entry`. pytest runs `node_id`, and reports it as
`test`. The entry `covers` that test or does not.
"""

import json
from pathlib import Path

import pytest

from flakewarden.model.identity import TestId
from flakewarden_shared.matching import Matching
from pytest_flakewarden.names import first_word, suite_and_name

CASES = json.loads(Path(__file__).with_name("matching_cases.json").read_bytes())

pytestmark = pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])


def test_a_listed_name_covers_the_tests_that_a_person_means(case):
    listed, test = TestId.parse(case["listed"]), TestId(*case["test"])
    assert list(listed) == case["entry"]
    assert Matching().covers(listed, test) == case["covers"]
    assert Matching().covered([listed], [test]) == ({listed: [test]} if case["covers"] else {})
    assert suite_and_name(case["node_id"]) == test
    if case["covers"]:  # or the plugin's quick no would pass the test over
        assert first_word(case["node_id"].split("[")[0].split("::")[-1]) == first_word(listed.name)
