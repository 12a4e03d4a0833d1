"""Real runners under `gate`, and the bot that reads their reports, from the first flake to the close."""

import json
import os
import re
from contextlib import chdir
from pathlib import Path

import pytest

from flakewarden.gate.options import GateOptions
from flakewarden.gate.verdict import run_gate
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import LINUX, RERUN_LINUX, push, rerun
from tests.gate.projects import GO, JEST, VITEST

POLICY = """
disable = { min_flakes = 1, retries = 1, max_share = 1 }
recover = { min_passes = 4, min_jobs = 2, min_streak = 2, quiet = "1m" }
"""


@pytest.mark.parametrize("project", [JEST, VITEST, GO], ids=lambda project: project.runner)
def test_a_flake_and_a_crash_are_disabled_guarded_repeated_and_closed(
    project, bot, github, repo, tmp_path, capfd
):
    project.create(checkout := tmp_path / "checkout")
    bot.policy(POLICY)

    def ci(scene, command=project.alone, **options):
        (checkout / "disabled.json").write_text(json.dumps(bot("export").json))
        (checkout / "tried").unlink(missing_ok=True)
        asked = GateOptions(command, disabled_list="disabled.json", output=Path("out.xml"), **options)
        with chdir(checkout):
            verdict = run_gate(asked, {**os.environ, "SCENE": scene})
        return verdict, (checkout / "out.xml").read_text()

    def job(ran, name=LINUX):
        """With a new date, one run of the runner can stand for several jobs."""
        verdict, junit = ran
        junit = re.sub('timestamp=".*?"', f'timestamp="{github.now().isoformat()}"', junit)
        report = SandboxArtifact("junit-{job_id}", {"junit.xml": junit})
        return SandboxJob(name, "success" if verdict.passed else "failure", artifacts=[report])

    def names(tests):
        """Without Go's parents, which share the fate of their subtests."""
        return [test.name for test in tests if not project.flaky.startswith(f"{test.name}/")]

    # Each fails once, and passes when its job is re-run.
    green, flaked, crashed = ci(""), ci("flake"), ci("crash")
    assert (names(flaked[0].failed), crashed[0].passed) == ([project.flaky], False)
    push(github, repo, job(ci("", rerun_disabled=True), RERUN_LINUX), event="schedule")
    for failed in (flaked, crashed):
        rerun(github, push(github, repo, job(failed)), job(green))
    bot.sync()
    assert bot.disabled() == {project.flaky: ("mute", ["linux"]), project.crashing: ("skip", ["linux"])}

    # The flake is retried, and the crash is skipped.
    verdict, _ = retried = ci("flake crash", project.command)
    assert (verdict.passed, names(verdict.forgiven)) == (True, [project.flaky])
    assert [(tried.failures, tried.passes) for tried in verdict.repeated.values()] == [(1, 1)]
    push(github, repo, job(retried))

    # The guard catches a bug in the muted test.
    verdict, _ = ci("bug")
    assert names(verdict.failed) == [project.flaky]
    assert "never flaked" in str(verdict.failed)

    # Both are mended, and are repeated until they come back.
    capfd.readouterr()
    verdict, _ = repeats = ci("", project.command, rerun_disabled=True, repeat=2)
    assert "\nthe next step ran" not in capfd.readouterr().out
    assert {test.name: tried.passes for test, tried in verdict.repeated.items()} == {
        project.flaky: 2,
        project.crashing: 2,
    }
    for _ in range(2):
        push(github, repo, job(repeats, RERUN_LINUX), event="schedule")
    bot.sync()
    assert bot.disabled()[project.crashing][0] == "mute"  # on probation
    for _ in range(8):
        push(github, repo, job(green))
    bot.sync()
    assert bot.disabled() == {}
    assert [issue.state for issue in repo.issues.values()] == ["closed", "closed"]
