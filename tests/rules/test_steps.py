"""Which of a job's steps failed, beside the one with its tests."""

import pytest

from flakewarden.model.issues import LONG_AGO
from flakewarden.model.jobs import Conclusion, Job, Run, Step, Trigger
from flakewarden.rules.steps import failed_up_to_tests

RUN = Run(1, "ci.yml", Trigger.PUSH, "main", "abc", LONG_AGO)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"Install": "failure", "Run pytest": "skipped"}, True),
        ({"Run go test ./...": "failure", "Deploy": "skipped"}, True),
        ({"Run tests": "success", "Deploy": "failure", "Upload test results": "success"}, False),
        ({"Push the latest image": "failure"}, False),
    ],
)
def test_a_failure_is_up_to_the_tests_only_if_a_step_with_tests_is_not_behind_it(steps, expected):
    listed = tuple(Step(number, name, Conclusion(steps[name])) for number, name in enumerate(steps))
    assert failed_up_to_tests(Job(RUN, 1, "build", LONG_AGO, LONG_AGO, steps=listed)) is expected
