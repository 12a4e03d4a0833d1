"""A stateful GitHub on loopback, for the demo and the tests.

Play the people and the CI through Python, and point the code under test at the REST API:

    with Sandbox() as github:
        repo = github.add_repository("acme/widgets")
        report = Artifact("junit-{job_id}", {"junit.xml": "<testsuite/>"})
        run = repo.add_run([Job("test", "failure", artifacts=[report])])
        run.rerun([Job("test", artifacts=[report])])
        issue = repo.open_issue("DISABLED test_slice (tests.test_views)", labels=["muted"])
        github.advance(timedelta(days=1))

        ...  # use github.url and github.token

        assert issue.state == "open"
        assert not github.writes

For an App, see `Sandbox.add_app`, `App.install` and `webhooks`. For trouble, see `Sandbox.fail` and `faults`.

A request passes through `server`, any fault, `api` and one of the `routes`, which reads or changes the
`state` and answers with one of the `shapes`. Nothing here imports the rest of flakewarden, so that a
misreading of GitHub is not shared by the code and its test.

It serves only the routes and filters that flakewarden uses: other routes are a 404, and other filters are
ignored. All tokens share one rate limit, secondary limits strike only as faults, every call needs a token,
every login exists, and nothing expires with age but tokens, manifest codes and signed URLs.
"""

from . import faults, webhooks
from .sandbox import Sandbox
from .state.repository import SandboxRepository
from .state.runs import LostLog, SandboxArtifact, SandboxJob, SandboxStep

__all__ = [
    "LostLog",
    "Sandbox",
    "SandboxArtifact",
    "SandboxJob",
    "SandboxRepository",
    "SandboxStep",
    "faults",
    "webhooks",
]
