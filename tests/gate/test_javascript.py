"""Real runners under Node, reached through scripts and with their own settings kept."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from flakewarden_shared.failures import shape_id
from tests.gate.build import GUARD, told_to_bot
from tests.gate.projects import JEST, NODE_MODULES, PLAYWRIGHT, VITEST
from tests.needs import need
from tests.reports.build import read

FLAKE = "expect(received).toBe(expected) // Object.is equality\nExpected: 200\n at cart.test.js:8:76"
STALE = {"suite": "tests.test_io", "name": "test_big"}


def entries(project):
    return (
        {"suite": project.suite, "name": project.flaky, "guard": GUARD},
        {"suite": project.suite, "name": project.crashing, "action": "skip"},
    )


def test_in_a_workspace_each_package_is_a_scope_and_a_muted_failure_stops_none(gate, capfd):
    Path(".git").mkdir()
    Path("package.json").write_text(json.dumps({"workspaces": ["api", "web"]}))
    JEST.create(Path("api"))
    VITEST.create(Path("web"))
    muted = {"suite": JEST.suite, "name": JEST.flaky, "scope": "api"}
    of_another_package = {"suite": VITEST.suite, "name": VITEST.flaky, "scope": "api", "action": "skip"}

    command = ["sh", "-c", "npm test -w api && npm test -w web"]
    verdict = gate(
        command, muted, of_another_package, reports=[], output=Path("out.xml"), environ={"SCENE": "bug"}
    )

    assert list(verdict.forgiven) == [(JEST.suite, JEST.flaky, "api")]
    assert list(verdict.failed) == [(VITEST.suite, VITEST.flaky, "web")]
    assert capfd.readouterr().out.count("\nthe next step ran") == 1
    own, ours = (read(Path(name).read_text()) for name in ("web/own.xml", "out.xml"))
    assert (
        own.results[VITEST.suite, VITEST.flaky].shapes
        == ours.results[VITEST.suite, VITEST.flaky, "web"].shapes
    )


FAILING = """
test('empty', () => { throw new RangeError(); });
test('slow', () => new Promise(() => {}), 1);
test('mock', () => { const f = (globalThis.vi ?? jest).fn(); f(2); expect(f).toHaveBeenCalledWith(1); });
test('throws', () => expect(() => null.price).toThrow('no stock'));
describe('untidy', () => {
  afterEach(() => null.close());
  test('twice', () => expect(1).toBe(2));
});
"""


@pytest.mark.parametrize(
    ("project", "flags"),
    [
        (JEST, "--reporters=default --reporters=jest-junit --json --outputFile=own.json"),
        (VITEST, "--reporter=default --reporter=junit --reporter=json --outputFile.json=own.json"),
    ],
    ids=["jest", "vitest"],
)
def test_the_log_the_reports_and_gate_give_each_error_the_same_shape(gate, capfd, project, flags):
    project.create(Path())
    Path(project.suite).write_text(FAILING)
    environ = {"FORCE_COLOR": "1", "JEST_JUNIT_OUTPUT_NAME": "own.xml"}

    gate([*project.alone, *flags.split()], reports=[], output=Path("out.xml"), environ=environ)

    texts = [Path(name).read_text() for name in ("out.xml", "own.xml", "own.json")]
    ours, *others = (
        sorted(result.shapes for result in read(text).results.values())
        for text in [*texts, "".join(capfd.readouterr())]
    )
    assert sorted(map(len, ours)) == [1, 1, 1, 1, 2]
    assert others == [ours] * 3


def test_the_projects_own_report_stays_whole_and_tells_of_the_retries(gate):
    JEST.create(Path())
    command = [*JEST.alone, "--reporters=default", "--reporters=jest-junit"]
    named_by_default = [entry | {"suite": entry["name"]} for entry in entries(JEST)]

    assert gate(command, *named_by_default, environ={"SCENE": "flake crash"}).passed

    report = read(Path("junit.xml").read_text())
    assert (report.passed, report.skipped) == ([("cart sound",) * 2], [(JEST.crashing,) * 2])
    assert [(result.failures, result.passes) for result in report.results.values()] == [(1, 1)]


def test_a_test_that_is_listed_under_jest_junits_default_name_keeps_that_name(gate):
    JEST.create(Path())
    listed = [entry | {"suite": entry["name"]} for entry in entries(JEST)]
    listed[0]["guard"] = GUARD | {"shapes": [shape_id(FLAKE)]}

    verdict = gate(JEST.alone, *listed, reports=[], output=Path("out.xml"), environ={"SCENE": "flake crash"})

    assert verdict.passed
    assert told_to_bot("out.xml") == {"cart sound (cart.test.js)": (1, 0), "cart total (cart total)": (1, 1)}


def test_a_step_that_fails_after_a_muted_failure_fails_the_gate(gate):
    JEST.create(Path())
    muted = {"suite": JEST.suite, "name": JEST.flaky}
    verdict = gate(
        ["sh", "-c", "node_modules/.bin/jest || exit 3; exit 1"], muted, reports=[], environ={"SCENE": "bug"}
    )
    assert verdict.problems == ["The command exited with status 1, and no failed test explains it."]


def test_vitest_that_its_settings_stop_early_or_that_fails_outside_a_test_fails_the_gate(gate):
    VITEST.create(Path())
    config = Path("vitest.config.mjs")
    config.write_text(config.read_text().replace("globals", "bail: 1, globals"))
    with Path(VITEST.suite).open("a") as tests:
        tests.write("afterAll(() => { throw new Error('untidy'); });")

    verdict = gate(
        VITEST.alone,
        {"suite": VITEST.suite, "name": VITEST.flaky},
        reports=[],
        environ={"SCENE": "bug"},
    )

    assert list(verdict.failed) == [(VITEST.suite, VITEST.suite)]
    assert "stopped early" in verdict.problems[0]


def test_playwright_skips_and_retries_within_its_project_before_the_next_step(gate, capfd):
    PLAYWRIGHT.create(Path())
    listed = [entry | {"scope": "api"} for entry in entries(PLAYWRIGHT)]

    verdict = gate(
        PLAYWRIGHT.command, *listed, reports=[], output=Path("out.xml"), environ={"SCENE": "flake crash"}
    )

    assert verdict.passed
    assert capfd.readouterr().out.count("\nthe next step ran") == 1
    tried = verdict.repeated[PLAYWRIGHT.suite, PLAYWRIGHT.flaky]
    assert (tried.failures, tried.passes) == (1, 1)
    assert told_to_bot("out.xml").keys() == told_to_bot("own.xml").keys()


def test_a_repeat_names_playwrights_project_if_the_projects_own_report_does(gate):
    PLAYWRIGHT.create(Path())
    config = Path("playwright.config.js")
    config.write_text(config.read_text().replace("outputFile", "includeProjectInTestName: true, outputFile"))
    listed = {"suite": PLAYWRIGHT.suite, "name": f"[api] {PLAYWRIGHT.flaky}"}
    command = PLAYWRIGHT.alone

    verdict = gate(command, listed, STALE, reports=[], rerun_disabled=True, repeat=1, environ={"SCENE": ""})

    assert (verdict.passed, [test.name for test in verdict.repeated]) == (True, [listed["name"]])


@pytest.mark.parametrize("project", [JEST, VITEST, PLAYWRIGHT], ids=lambda project: project.runner)
def test_a_rerun_disabled_job_passes_when_the_listed_tests_are_all_elsewhere(gate, project):
    project.create(Path())
    Path("own.xml").write_text("of an earlier run")
    flags = ["--reporter", "junit", "--outputFile=own.xml"] if project is VITEST else []
    command = [*project.alone, *flags]

    verdict = gate(command, STALE, reports=[], rerun_disabled=True)

    assert (verdict.passed, verdict.repeated) == (True, {})
    assert Path("own.xml").read_text() == "of an earlier run"


def test_a_crash_that_jest_gets_over_is_recorded_and_does_not_fail_the_gate(gate):
    JEST.create(Path())
    Path(JEST.suite).write_text("test('sound', () => {});")
    Path("exit.test.js").write_text("""const fs = require('fs');
        test('exits once', () => {
            if (fs.existsSync('tried')) return;
            fs.writeFileSync('tried', '');
            process.exit(1);
        });""")
    command = [*JEST.alone, "--workerIdleMemoryLimit=4GB"]  # the limit forces a worker

    assert gate(command, reports=[], output=Path("out.xml")).passed

    crash = read(Path("out.xml").read_text()).results["exit.test.js", "exits once"]
    assert (crash.failures, crash.passes, crash.crashed) == (1, 1, True)


def test_the_next_step_does_not_run_after_a_bug_that_only_another_test_brings_about(gate, capfd):
    JEST.create(Path())
    Path(JEST.suite).write_text("""let price = 1;
        test('cart sale', () => { price = 0; });
        test('cart total', () => expect(price).toBe(1));""")

    verdict = gate(JEST.command, entries(JEST)[0] | {"guard": GUARD | {"retries": 1}}, reports=[])

    assert "never flaked" in verdict.failed[JEST.suite, JEST.flaky]
    assert "\nthe next step ran" not in capfd.readouterr().out


def test_in_a_package_the_names_from_a_json_report_are_skipped_and_retried(gate, monkeypatch):
    Path(".git").mkdir()
    JEST.create(Path("api"))
    monkeypatch.chdir("api")
    listed = [entry | {"suite": f"api/{JEST.suite}"} for entry in entries(JEST)]
    command = [*JEST.alone, "--json", "--outputFile=own.json"]
    options = {"reports": ["own.json"], "disabled_list": "../disabled.json", "runner": "jest"}

    verdict = gate(command, *listed, environ={"SCENE": "flake crash"}, **options)

    assert verdict.passed
    assert [(tried.failures, tried.passes) for tried in verdict.repeated.values()] == [(1, 1)]


def test_mocha_that_its_settings_stop_early_fails_the_gate(gate):
    need((mocha := NODE_MODULES / ".bin/mocha").exists(), "run .ci/install-runners")
    Path("test.js").write_text(
        "describe('s', () => { it('flaky', () => null.price); it('sound', () => {}); });"
    )
    command = [str(mocha), "test.js", "--reporter=xunit", "--reporter-option=output=junit.xml"]
    assert gate(command, "flaky").passed

    Path(".mocharc.json").write_text('{"bail": true}')
    assert "Turn off `bail`" in gate(command, "flaky").problems[0]


def node_writes_junit():
    probe = "process.exit('junit' in require('node:test/reporters') ? 0 : 1)"
    return shutil.which("node") and subprocess.run(["node", "-e", probe], capture_output=True).returncode == 0


def test_node_is_forgiven_its_listed_failure_but_not_a_file_a_hook_or_a_parent(gate):
    if not node_writes_junit():
        pytest.skip("needs Node.js 20.8 or later")
    command = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"]
    listing = {"suite": "test", "name": "flaky"}
    Path("cart.test.mjs").write_text("""import { after, describe, test } from 'node:test';
        const breaks = () => { if (process.env.BUG) throw Error('bug'); };
        describe('cart', () => { after(breaks); test('flaky', () => { throw Error('no'); }); });
        test('mail', async (t) => { await t.test('sound', () => {}); breaks(); });""")
    verdict = gate(command, listing)
    assert (verdict.status, verdict.passed, list(verdict.forgiven)) == (1, True, [("test", "flaky")])

    Path("broken.test.mjs").write_text("import 'nothing';")
    verdict = gate(command, listing, environ={"BUG": "1"})
    assert [Path(test.name).name for test in verdict.failed] == ["broken.test.mjs"]
    assert verdict.problems == [
        "The command shows that cart failed outside its subtests.",
        "The command shows that mail failed outside its subtests.",
    ]
