"""The bot and the plugin share no code, so these cases keep them to one idea of which test is meant.

In each, a person writes `listed`, which the list holds as `entry`. pytest runs `node_id`, and reports it as
`test`. Whether the entry `covers` that test must be the same on both sides.
"""

import json
from pathlib import Path

import pytest

from flakewarden.model.identity import Matching, TestId
from pytest_flakewarden.disabled_list import Entry
from pytest_flakewarden.names import suite_and_name
from pytest_flakewarden.plan import Plan

CASES = json.loads(Path(__file__).with_name("matching_cases.json").read_bytes())

pytestmark = pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])


def test_the_bot_covers_the_tests_that_a_person_means(case):
    listed, test = TestId.parse(case["listed"]), TestId(*case["test"])
    assert list(listed) == case["entry"]
    assert Matching().covers(listed, test) == case["covers"]
    assert Matching().covered([listed], [test]) == ({listed: [test]} if case["covers"] else {})


def test_the_plugin_covers_the_same_tests(case):
    plan = Plan([Entry(*case["entry"], action="skip", issue=12, url="")], fixed=(), repeat=None)
    test = suite_and_name(case["node_id"])
    assert list(test) == case["test"]
    own_name = case["node_id"].split("[")[0].split("::")[-1]
    assert bool(plan.may_cover(own_name) and plan.treatment(*test)) == case["covers"]
