"""Jobs that upload nothing, with logs as GitHub frames them."""

from datetime import timedelta

from flakewarden.sandbox import SandboxJob, SandboxStep
from tests.ci import LINUX, push, rerun
from tests.collect.logs import EXIT, step

INSTALL, TEST = "Install dependencies", "Run tests"
RESET = "npm error network request to https://registry.example/{}.tgz failed, reason: read ECONNRESET"
TEN_MINUTES = timedelta(minutes=10)

_SESSION = ["=== test session starts ===", "collected 2 items", ""]


def _log(command, *output):
    return step(command, "\n".join(output))


def green(name=LINUX):
    log = _log("pytest", *_SESSION, "tests/test_cart.py ..  [100%]", "", "=== 2 passed in 0.10s ===")
    return SandboxJob(name, log=log)


def failing(test="test_total", error="TimeoutError: no reply", name=LINUX):
    summary = ["=== short test summary info ===", f"FAILED tests/test_cart.py::{test} - {error}"]
    output = [*_SESSION, "tests/test_cart.py F.  [100%]", "", *summary, "=== 1 failed, 1 passed in 0.10s ==="]
    steps = [SandboxStep(INSTALL), SandboxStep(TEST, "failure")]
    return SandboxJob(name, "failure", steps=steps, log=_log("pytest", *output, EXIT), duration=TEN_MINUTES)


def not_installing(error=RESET, name=LINUX):
    steps = [SandboxStep(INSTALL, "failure"), SandboxStep(TEST, "skipped")]
    return SandboxJob(name, "failure", steps=steps, log=_log("npm ci", error, EXIT), duration=TEN_MINUTES)


def recover(github, repo, *jobs, **options):
    """A run whose jobs fail, and pass when re-run."""
    run = push(github, repo, *jobs, **options)
    github.advance(TEN_MINUTES)
    rerun(github, run, *(green(job.name) for job in jobs))
    return run
