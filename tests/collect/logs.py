"""Builders for jobs that upload nothing, and so are known by their logs."""

from flakewarden.sandbox import SandboxJob, SandboxStep
from tests.ci import LINUX, push, rerun

EXIT = "##[error]Process completed with exit code 1."


def step(command, output):
    """As GitHub logs it."""
    lines = [f"##[group]Run {command}", "shell: /usr/bin/bash -e {0}", "##[endgroup]", *output.splitlines()]
    return "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines)


def passing(name=LINUX, *, marks="..", summary="2 passed", path="tests/test_views.py"):
    output = f"""\
============================= test session starts ==============================
collected 2 items

{path} {marks}                                                   [100%]

============================== {summary} in 0.01s ===============================
"""
    return SandboxJob(name, log=step("pytest", output))


def failing(name=LINUX, *, path="tests/test_views.py", traces=True):
    trace = f"""\
=================================== FAILURES ===================================
_____________________________ TestViews.test_slice _____________________________

    def test_slice(self):
>       assert size() == 2
E       assert 1 == 2

{path}:4: AssertionError
"""
    output = f"""\
============================= test session starts ==============================
collected 2 items

{path} F.                                                   [100%]

{trace if traces else ""}=========================== short test summary info ============================
FAILED {path}::TestViews::test_slice - assert 1 ...
========================= 1 failed, 1 passed in 0.01s ==========================
{EXIT}
"""
    return SandboxJob(name, "failure", log=step("pytest", output))


def flake_in_logs(github, repo, times=3, *, traces=True, **options):
    for _ in range(times):
        rerun(github, push(github, repo, failing(traces=traces, **options)), passing(**options))


def not_installing(name=LINUX, *, error="ERROR: Read timed out after 15 s"):
    steps = [SandboxStep("Install", "failure"), SandboxStep("Test", "skipped")]
    return SandboxJob(
        name, "failure", steps=steps, log=step("pip install .", f"Collecting a\n{error}\n{EXIT}")
    )
