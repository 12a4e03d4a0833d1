"""Builders for pull requests, and readers of what the bot said on them."""

import re

from flakewarden.model import jobs
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.policy import JobsPolicy
from flakewarden.pull_requests.job_names import covers_job
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import LINUX, SUITE

NEW, TRUNK, FLAKY = "New here", "Also failing on trunk", "Known flaky or disabled"
MUTED, UNSTABLE = "Muted, but failed every attempt", "In an unstable or disabled job"
TURNED_ON = "Turned on by this pull request"


def reporting(report, conclusion="failure"):
    return SandboxJob(LINUX, conclusion, artifacts=[SandboxArtifact("junit-{job_id}", {"junit.xml": report})])


def muted_failure(test="test_slice"):
    """As the plugin records it."""
    said = {"attempts": "failed", "muted": "true", "failure": "TimeoutError: no reply"}
    properties = "".join(f'<property name="flakewarden.{key}" value="{it}"/>' for key, it in said.items())
    inner = f"<properties>{properties}</properties><skipped/>"
    case = f'<testcase classname="{SUITE}" name="{test}">{inner}</testcase>'
    return reporting(f"<testsuite>{case}</testsuite>", conclusion="success")


def said(pull):
    (comment,) = pull.comments
    return comment.body


def sections(text):
    """{heading: its rows}, in the text's order."""
    return dict(re.findall(r"^### (.*) \([\d,]+\)\n\n((?:.+\n?)*)", text, re.MULTILINE))


def check(repo, sha):
    """The one that counts."""
    return [it for it in repo.check_runs if it.sha == sha][-1]


def covers(listed, workflow, name):
    run = jobs.Run(
        1, ".github/workflows/ci.yml", jobs.Trigger.PUSH, "main", "abc", LONG_AGO, workflow_name=workflow
    )
    return covers_job(listed, jobs.Job(run, 1, name, LONG_AGO, LONG_AGO), JobsPolicy())
