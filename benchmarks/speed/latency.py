"""From a webhook to the changed list, on the wall, with the server as a GitHub App."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import REPOSITORY
from benchmarks.speed.server import Server, serving
from benchmarks.speed.suite import junit
from flakewarden.sandbox import Sandbox, SandboxArtifact, SandboxJob, webhooks

_TESTS = 1000
_RETRIED = '<testsuite><testcase classname="shaky" name="{}"><flakyFailure/></testcase></testsuite>'


def webhook_to_list(bench: Bench, engine: Engine) -> Iterator[Figure]:
    seconds: dict[str, list[float]] = {"A person opens an issue": [], "Three flaky runs end": []}
    typed, flaked = seconds.values()
    policy = bench.folder / "unpaced.toml"
    policy.write_text("schedule = '0 0 29 2 *'\ngithub.write_interval = 0\ndisable.max_share = 1")
    with Sandbox() as github:
        repo, app = github.add_repository(REPOSITORY), github.add_app()
        installation = app.install(repo)
        for number in range(bench.scale.issues):
            repo.open_issue(f"DISABLED test_{number} (old)")
        with serving(
            bench.folder,
            GITHUB_API_URL=github.url,
            FLAKEWARDEN_CONFIG=str(policy),
            FLAKEWARDEN_DATABASE_URL=engine.create(),
            FLAKEWARDEN_APP_ID=str(app.id),
            FLAKEWARDEN_PRIVATE_KEY=app.private_key,
            FLAKEWARDEN_WEBHOOK_SECRET=app.webhook_secret,
        ) as server:
            server.until(lambda: "last_sync_timestamp_seconds{" in server.get("/metrics"))
            for number in range(bench.scale.rounds):
                test = f"typed_{number}"
                issue = repo.open_issue(f"DISABLED {test} (new)")
                typed.append(_until_listed(server, test, [webhooks.issues(installation, issue)]))

                test = f"flaked_{number}"
                report = SandboxArtifact("junit", {"a.xml": junit(_TESTS), "b.xml": _RETRIED.format(test)})
                runs = [repo.add_run([SandboxJob("test", artifacts=[report])]) for _ in range(3)]
                endings = [webhooks.workflow_run(installation, run) for run in runs]
                flaked.append(_until_listed(server, test, endings))
    for event, found in seconds.items():
        value = f"{median(found):.1f} s on the wall, and at worst {max(found):.1f}"
        yield Figure(f"{event}, until the list shows it", value, "under 5 s", max(found) < 5)


def _until_listed(server: Server, test: str, events: list[webhooks.Webhook]) -> float:
    server.until(lambda: "flakewarden_queued_tasks 0" in server.get("/metrics"))
    began = time.perf_counter()
    for event in events:
        assert event.deliver(f"http://127.0.0.1:{server.port}/webhooks/github") == 202
    server.until(lambda: f'"{test}"' in server.get(f"/api/repos/{REPOSITORY}/disabled"))
    return time.perf_counter() - began
