"""Only a job's end tells a parameterised method that Gradle ran again from two methods."""

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import LINUX, push
from tests.reports.build import FAILURE, case
from tests.reports.test_marked_retries import gradle


@pytest.mark.parametrize(("conclusion", "disabled"), [("success", ["[2] B"]), ("failure", [])])
def test_a_method_that_ran_again_is_a_flake_only_in_a_green_job(bot, github, repo, conclusion, disabled):
    bot.policy("disable = { min_flakes = 1, max_share = 1 }")
    report = gradle(case("[1] A"), case("[2] B", FAILURE), case("[1] A"), case("[2] B"))
    artifact = SandboxArtifact("junit-{job_id}", {"TEST-s.xml": report})
    push(github, repo, SandboxJob(LINUX, conclusion, artifacts=[artifact]))
    bot.sync()
    assert list(bot.disabled()) == disabled
