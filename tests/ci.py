"""Builders for what CI leaves on the sandbox. An outcome is a letter: P passed, F failed, S skipped."""

from datetime import timedelta
from xml.sax.saxutils import escape, quoteattr

from flakewarden.sandbox import SandboxArtifact, SandboxJob

SUITE = "tests.test_views.TestViews"
TITLE = f"DISABLED test_slice ({SUITE})"
LINUX, WINDOWS = "test (ubuntu-latest)", "test (windows-latest)"
RERUN_LINUX = "rerun-disabled (ubuntu-latest)"

PASS, FAIL, SKIP, RETRIED = "P", "F", "S", "FP"


def junit(tests, *, suite=SUITE, message="AssertionError: 1 != 2"):
    """`tests` maps a name, or (suite, name), to its attempts: FP is a retry, and PPP three repeats."""
    children = {"P": "", "F": f"<failure>{escape(message)}</failure>", "S": "<skipped/>"}
    cases = []
    for test, attempts in tests.items():
        classname, name = test if isinstance(test, tuple) else (suite, test)
        inner = (
            [f"<flakyFailure>{escape(message)}</flakyFailure>"]
            if attempts == RETRIED
            else map(children.get, attempts)
        )
        cases += [
            f"<testcase classname={quoteattr(classname)} name={quoteattr(name)}>{it}</testcase>"
            for it in inner
        ]
    return f'<testsuite name="suite">{"".join(cases)}</testsuite>'


def job(name=LINUX, tests=None, *, artifact="junit-{job_id}", message="AssertionError: 1 != 2", **outcomes):
    """A job with one report, in which test_sound passes too."""
    tests = {"test_sound": PASS, **(tests or {}), **outcomes}
    report = SandboxArtifact(artifact, {"junit.xml": junit(tests, message=message)})
    return SandboxJob(name, "failure" if FAIL in tests.values() else "success", artifacts=[report])


def push(github, repo, *jobs, **options):
    """A run that takes a minute, a minute after whatever came before."""
    github.advance(timedelta(minutes=1))
    run = repo.add_run(list(jobs), duration=timedelta(minutes=1), **options)
    github.advance(timedelta(minutes=2))
    return run


def rerun(github, run, *jobs, **options):
    github.advance(timedelta(minutes=1))
    run.rerun(list(jobs), **options)
    github.advance(timedelta(minutes=2))


def flake(github, repo, name=LINUX, *, times=3, test="test_slice", **options):
    return [push(github, repo, job(name, {test: RETRIED}), **options) for _ in range(times)]
