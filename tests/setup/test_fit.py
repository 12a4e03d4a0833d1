"""`init` fits the repository's own test jobs."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from flakewarden.setup import scaffold

CI = ".github/workflows/ci.yml"
SOURCE = "https://github.com/acme/flakewarden@4f2a9c1"


@pytest.fixture
def init(tmp_path):
    def run(files):
        (tmp_path / ".git").mkdir()
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return scaffold.init(tmp_path, source=SOURCE, workflows=(), pytest=None)

    return run


def workflow(*commands, **job):
    steps = [{"run": it} if isinstance(it, str) else it for it in commands]
    return json.dumps({"on": "push", "jobs": {"test": {"runs-on": "ubuntu-latest", **job, "steps": steps}}})


def scripts(**named):
    return json.dumps({"scripts": named})


def rerun_jobs(made):
    return yaml.safe_load((made.root / scaffold.RERUN_WORKFLOW).read_bytes())["jobs"]


def printed(made):
    return yaml.safe_load(made.steps)


@pytest.mark.parametrize(
    ("command", "files", "runner", "installer"),
    [
        ("pip install pytest\npython -m pytest", {}, "pytest", "pip"),
        ("uv run --with tox pytest api", {"package.json": "{}"}, "pytest", "uv"),
        ("poetry run pytest", {}, "pytest", "poetry"),
        ("uvx nox -s tests", {}, "pytest", "nox"),
        ("tox -e py", {"tox.ini": "[testenv]\ncommands = python -m unittest"}, "unittest", "tox"),
        (
            "make check",
            {"Makefile": "T := pytest\r\ncheck: unit\r\nunit:\r\n\t@uv run $(T)\r\n"},
            "pytest",
            "uv",
        ),
        ("scripts/test", {"scripts/test": "#!/bin/sh\ncoverage run -m pytest"}, "pytest", "pip"),
        ("npm test", {"package.json": scripts(test="npm run unit", unit="jest --ci")}, "jest", "npm"),
        ("cd web && yarn unit", {"web/package.json": scripts(unit="vitest run")}, "vitest", "yarn"),
        ("pnpm -r test", {"packages/a/package.json": scripts(test="vitest")}, "vitest", "pnpm"),
        ("npx playwright install\nnpx playwright test", {}, "playwright", ""),
        ("go test ./...", {"requirements-docs.txt": ""}, "go", ""),
        ("cargo nextest run", {}, "nextest", ""),
        ("./mvnw -f backend verify", {}, "maven", ""),
        ("${{ matrix.command }}", {}, "go", ""),
    ],
)
def test_the_runner_and_installer_are_found_behind_scripts(init, command, files, runner, installer):
    strategy = {"matrix": {"command": ["go vet", "go test ./..."]}}
    (job,) = init({CI: workflow(command, strategy=strategy), **files}).jobs
    assert (job.path, job.runners, job.installer, job.matrix) == (CI, [runner], installer, ["command"])


def test_only_workflows_with_tests_wake_the_sync(init):
    others = ["pip install pytest tox", "tox -e lint,docs", "tox run -f typing", "echo pytest # go test"]
    others += ["npm run lint", "cargo test --no-run", "mvn package -DskipTests", "cat pytest.ini"]
    package = scripts(lint="eslint jest.config.js", test="jest")
    made = init(
        {CI: workflow("npm test"), ".github/workflows/lint.yml": workflow(*others), "package.json": package}
    )
    assert made.followed == [CI]


REAL_JOB = """\
name: CI
on: [push, pull_request]
env: {TZ: UTC, TOKEN: "${{ secrets.NPM }}"}
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs: {systems: "${{ steps.plan.outputs.systems }}"}
    steps: [&checkout {uses: actions/checkout@v5}, {id: plan, run: ./plan}]
  test:
    needs: plan
    environment: production
    permissions: {id-token: write}
    strategy:
      matrix: {arch: "${{ fromJSON(needs.plan.outputs.systems) }}", go: ["1.20", 1.25]}
    runs-on: ubuntu-latest
    services: {db: {image: postgres}}
    defaults: {run: {working-directory: api}}
    steps:
      - *checkout
      - {name: Log in, id: login, run: ./enter, env: {KEY: "${{ secrets.KEY }}"}}
      - {name: Greet, run: "echo ${{ steps.login.outputs.user }}"}
      - {name: Preview, run: ./deploy.sh}
      - {name: Roll out, if: github.ref == 'refs/heads/main', run: ./roll}
      - {uses: ./.github/actions/ship}
      - {if: github.event_name == 'pull_request', run: ./prepare}
      - if: github.event_name == 'pull_request'
        env: {PASSWORD: "${{ secrets.DB }}"}
        run: |
          go generate ./...
          CGO_ENABLED=1 go test -race ./...
      - {uses: codecov/codecov-action@v5}
"""
SHIP = {".github/actions/ship/action.yml": "runs: {using: composite, steps: [{run: npm publish}]}"}


@pytest.mark.parametrize("saved", [REAL_JOB.encode(), REAL_JOB.replace("\n", "\r\n").encode("utf-8-sig")])
def test_the_rerun_job_copies_the_set_up_and_matrix_but_nothing_that_sends_or_is_secret(init, saved):
    made = init({CI: saved, **SHIP})
    jobs = rerun_jobs(made)
    job = jobs["rerun-disabled-test"]
    assert job["strategy"]["matrix"]["go"] == ["1.20", 1.25]
    assert (job["needs"], job["env"], job["services"]) == (
        ["plan"],
        {"TZ": "UTC"},
        {"db": {"image": "postgres"}},
    )
    assert "systems" in jobs["plan"]["outputs"]
    assert not {"environment", "permissions"} & set(job)

    checkout, prepare, generate, tests, upload = job["steps"]
    assert prepare == {"run": "./prepare"}
    assert (checkout, generate) == ({"uses": "actions/checkout@v5"}, {"run": "go generate ./..."})
    assert set(tests) == {"uses", "with"}
    assert tests["uses"] == "acme/flakewarden@4f2a9c1"
    assert tests["with"]["command"] == "env CGO_ENABLED=1 go test -race ./..."
    assert (tests["with"]["working-directory"], tests["with"]["rerun-disabled"]) == ("api", True)
    assert upload["with"]["path"] == "api/junit.xml"
    said = " ".join(made.rerun_notes)
    left_out = ("Log in", "Greet", "Preview", "Roll out", "actions/ship", "TOKEN", "PASSWORD")
    assert all(name in said for name in left_out)


def test_the_printed_steps_keep_the_other_commands_and_the_settings_of_the_test_step(init):
    generate, tests, _ = printed(init({CI: REAL_JOB}))
    assert generate["run"] == "go generate ./..."
    assert (tests["if"], tests["env"]) == (
        "github.event_name == 'pull_request'",
        {"PASSWORD": "${{ secrets.DB }}"},
    )
    assert "rerun-disabled" not in tests["with"]


def test_a_test_step_that_also_publishes_is_not_copied(init):
    made = init({CI: workflow("pytest\ntwine upload dist/*")})
    assert scaffold.RERUN_WORKFLOW not in made.written
    assert "all of it" in made.rerun_notes[0]


ON_TRUNK = {"if": "github.ref == 'refs/heads/main'"}
SYSTEMS = {"matrix": {"os": [{"image": "ubuntu-24.04-arm"}], "include": [{"os": {"image": "macos-15"}}]}}
GITHUBS = {"runs-on": "${{ matrix.os.image || 'windows-latest' }}", "strategy": SYSTEMS}
OWN = {"runs-on": ["self-hosted", "ubuntu-latest"]}
ONE_OWN = {"runs-on": "${{ matrix.os }}", "strategy": {"matrix": {"os": ["macos-15", "ubuntu-gpu"]}}}
TRUNK_PUSHES = {"push": {"branches": ["main"]}}


@pytest.mark.parametrize(
    ("on", "job", "step", "is_copied"),
    [
        ("push", OWN, {}, True),
        (TRUNK_PUSHES | {"pull_request": {}}, OWN, {}, True),
        (TRUNK_PUSHES, GITHUBS | ON_TRUNK, ON_TRUNK, True),
        (TRUNK_PUSHES, OWN, {}, False),
        (TRUNK_PUSHES, ONE_OWN, {}, False),
        (TRUNK_PUSHES, {"runs-on": {"group": "ubuntu-latest"}}, {}, False),
        (TRUNK_PUSHES, {"runs-on": "${{ vars.MACHINE || 'ubuntu-latest' }}"}, {}, False),
        ("push", OWN | {"environment": "staging"}, {}, False),
        ("push", OWN | ON_TRUNK, {}, False),
        ("push", OWN | {"needs": "wait"}, {}, False),
        ("push", OWN, ON_TRUNK, False),
    ],
)
def test_on_a_machine_that_may_hold_keys_only_what_any_branch_runs_is_copied(init, on, job, step, is_copied):
    jobs = {
        "approve": {"environment": "staging"},
        "wait": {"needs": ["approve", "wait"]},
        "test": {**job, "steps": [{"run": "./roll", **step}, {"run": "pytest"}]},
    }
    made = init({CI: json.dumps({"on": on, "jobs": jobs})})
    assert (scaffold.RERUN_WORKFLOW in made.written) == is_copied
    assert ("may hold keys" in made.rerun_notes[0]) != is_copied


def test_a_job_that_the_tests_need_is_not_copied_out_of_its_environment(init):
    jobs = {
        "stage": {"runs-on": "ubuntu-latest", "environment": "staging", "steps": [{"run": "./roll"}]},
        "test": {
            "runs-on": "ubuntu-latest",
            "steps": [{"run": "pytest --url ${{ needs.stage.outputs.url }}"}],
        },
    }
    made = init({CI: json.dumps({"on": "push", "jobs": jobs})})
    assert scaffold.RERUN_WORKFLOW not in made.written
    assert "it needs the job stage" in made.rerun_notes[0]


NOXFILE = """
def test(session):
    session.run("pytest")

@nox.session
def downstream_shop(
    session,
):
    git_clone(session, "https://github.com/acme/shop")

    session.cd(f"{scratch}/shop")
    session.run("pytest")
"""


def checkout(**inputs):
    return {"uses": "actions/checkout@v5", "with": inputs}


OTHER_CHECKOUT = checkout(repository="acme/shop", path="other")


@pytest.mark.parametrize(
    ("steps", "is_ours"),
    [
        ([OTHER_CHECKOUT, {"run": "pytest", "working-directory": "other/api"}], False),
        (["git clone https://github.com/acme/shop.git --depth 1", "cd shop && pytest"], False),
        (["git clone --depth=1 https://github.com/acme/shop .", "pytest"], False),
        (["nox -s downstream_${{ matrix.project }}"], False),
        (["nox -s 'downstream_shop(${{ matrix.version }})'"], False),
        ([checkout(repository="acme/shop"), checkout(path="ours"), "pytest"], False),
        ([checkout(repository="acme/shop"), checkout(path="ours"), "cd ours && pytest"], True),
        ([checkout(repository="${{ github.event.pull_request.head.repo.full_name }}"), "pytest"], True),
        (['nox -s "$SESSION"'], True),
        ([OTHER_CHECKOUT, "pytest"], True),
        (["git clone https://github.com/acme/shop\ncd shop\npip install .\ncd ..\npytest"], True),
        (["git clone https://github.com/$GITHUB_REPOSITORY src", "cd src && pytest"], True),
    ],
)
def test_a_job_that_runs_another_repositorys_tests_is_not_copied(init, steps, is_ours):
    made = init({CI: workflow(*steps), "noxfile.py": NOXFILE})
    assert (scaffold.RERUN_WORKFLOW in made.written) == is_ours


def test_go_tests_behind_a_plain_makefile_get_a_step_each(init):
    makefile = (
        "web:\n\tgo test ./web\ntest: generate\n\t@go test -race . && $(MAKE) web\ngenerate:\n\tgo generate\n"
    )
    generate, *gated, _ = printed(init({CI: workflow("make test"), "Makefile": makefile}))
    assert generate == {"run": "go generate"}
    assert [step["with"]["command"] for step in gated] == ["go test -race .", "go test ./web"]


@pytest.mark.parametrize(
    ("file", "text", "section"),
    [
        ("setup.cfg", "[tox:tox]", "testenv"),
        ("tox.toml", "[env_run_base]", "env_run_base"),
        ("pyproject.toml", "[tool.tox]", "tool.tox.env_run_base"),
        ("pyproject.toml", "[tool.tox]\nlegacy_tox_ini = ''", "testenv"),
    ],
)
def test_tox_is_told_to_pass_the_variables_on(init, file, text, section):
    _, step, _ = printed(init({CI: workflow("tox", env={"TOX_OVERRIDE": "a.b=c"}), file: text}))
    assert step["env"]["TOX_OVERRIDE"].startswith(f"a.b=c;{section}.pass_env+=FLAKEWARDEN_*,")


def test_a_reusable_workflow_and_a_composite_action_get_their_inputs(init):
    caller = """
        name: CI
        on: push
        jobs:
          call:
            strategy: {matrix: {os: [macos-15, windows-2025]}}
            uses: ./.github/workflows/called.yml
            with: {os: "${{ matrix.os }}"}
    """
    called = """
        on: {workflow_call: {inputs: {os: {type: string}, python: {type: string, default: "3.10"}}}}
        jobs:
          unit:
            runs-on: ${{ inputs.os }}
            steps:
              - uses: actions/setup-python@v6
                if: inputs.os != 'own'
                with: {python-version: "${{ inputs.python }}"}
              - {uses: ./.github/actions/test, with: {folder: api}}
    """
    action = """
        inputs: {folder: {}}
        runs: {using: composite, steps: [{run: "pytest ${{ inputs.folder }}", shell: bash}]}
    """
    made = init(
        {CI: caller, ".github/workflows/called.yml": called, ".github/actions/test/action.yml": action}
    )
    job = rerun_jobs(made)["rerun-disabled-unit"]
    python, _, tests, _ = job["steps"]
    assert made.followed == ["CI"]
    assert (job["runs-on"], job["strategy"]["matrix"]) == (
        "${{ matrix.os }}",
        {"os": ["macos-15", "windows-2025"]},
    )
    assert (python["if"], python["with"]) == ("${{ (matrix.os) != 'own' }}", {"python-version": "3.10"})
    assert tests["run"] == "pytest api"
    assert ".github/actions/test/action.yml" in made.jobs[0].notes[0]


@pytest.mark.parametrize(
    ("command", "files", "note"),
    [
        ("tox", {"tox.ini": "[tox]"}, "tox.ini:\n  [testenv]\n  pass_env = FLAKEWARDEN_*, GITHUB_EVENT_PATH"),
        ("tox", {"pyproject.toml": "[tool.tox]"}, '[tool.tox.env_run_base]\n  pass_env = ["FLAKEWARDEN_*"'),
        ("docker compose run app pytest", {}, "-e FLAKEWARDEN_LIST "),
        ("PYTHONPATH=src uv run pytest", {}, "replaces PYTHONPATH"),
        ("make test", {"Makefile": "test:\n\tgo test $(FLAGS) ./..."}, "hides `go test`"),
        ("make test", {"Makefile": "export TZ = UTC\ntest:\n\tgo test ./..."}, "hides `go test`"),
        ("make test", {"Makefile": "test:\n\tcd api && go test ./..."}, "hides `go test`"),
        ("go test ./... | tee log", {}, "hides `go test`"),
        ("cargo test", {}, "writes no report"),
    ],
)
def test_what_a_step_cannot_do_is_said(init, command, files, note):
    (job,) = init({CI: workflow(command), **files}).jobs
    assert note in "\n".join(job.notes)


def test_a_report_that_the_job_writes_already_is_the_one_uploaded(init):
    _, tests, upload = printed(init({CI: workflow("pytest --junitxml=out/unit.xml")}))
    assert "PYTEST_ADDOPTS" not in tests["env"]
    assert upload["with"]["path"] == "out/unit.xml"


@pytest.mark.parametrize(
    "step",
    [
        "flakewarden gate --reports junit.xml --platform gpu -- npx jest -- a",
        "python -m flakewarden.gate --platform='gpu' \\\n  --list $LIST -- \\\n  npx jest -- a",
        {"uses": "acme/flakewarden@4f2a9c1", "with": {"command": "npx jest -- a", "platform": "gpu"}},
    ],
    ids=["the command", "over several lines", "the Action"],
)
def test_tests_that_are_under_gate_already_are_found_and_get_only_one(init, step):
    made = init({CI: workflow(step)})
    for tests, _upload in (printed(made), rerun_jobs(made)["rerun-disabled-test"]["steps"]):
        assert tests["with"]["command"] == "npx jest -- a"
        assert tests["env"] == {"FLAKEWARDEN_PLATFORM": "gpu"}


def test_a_script_that_runs_gate_gets_no_second_one(init):
    made = init({CI: workflow("npm test"), "package.json": scripts(test="flakewarden gate -- jest")})
    (job,) = made.jobs
    assert not job.steps
    assert "runs `gate` inside a script" in job.notes[0]
    assert not (made.root / scaffold.RERUN_WORKFLOW).exists()


def test_with_autoload_off_the_printed_step_still_loads_the_plugin(init, tmp_path):
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "-q"}
    _, step, upload = printed(init({CI: workflow("pytest", env=env), "test_a.py": "def test_a(): pass"}))
    env |= {"PYTEST_ADDOPTS": step["env"]["PYTEST_ADDOPTS"], "FLAKEWARDEN_JOB_ID": "7"}
    subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=os.environ | env, check=True)
    assert env["PYTEST_ADDOPTS"].startswith("-q ")
    assert "flakewarden.platforms" in (tmp_path / upload["with"]["path"]).read_text()


@pytest.mark.parametrize(
    "jobs",
    [
        "[]",
        "{a: text, b: {steps: [text, {run: [odd]}], uses: [odd]}}",
        "{a: {uses: ./.github/workflows/ci.yml}}",
        "{a: {strategy: odd, env: odd, defaults: [], steps: [{run: [pytest], env: odd, with: odd}]}}",
        "{a: {steps: [{run: " + "x" * 5000 + "}]}}",
    ],
    ids=["a list", "text", "it calls itself", "odd settings", "a long word"],
)
def test_a_workflow_of_the_wrong_shape_does_not_stop_it(init, jobs):
    assert init({CI: f"on: [push, [odd]]\njobs: {jobs}"}).followed == [CI]
