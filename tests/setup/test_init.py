"""`init`, and the workflows that it writes."""

import json
import os
import re
import subprocess
import tomllib
from types import SimpleNamespace

import pytest
import yaml

from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import parse_policy
from flakewarden.packaged import packaged
from flakewarden.setup import source

POLICY, SYNC = ".github/flakewarden.toml", ".github/workflows/flakewarden.yml"
RERUN = ".github/workflows/rerun-disabled.yml"
URL = "https://github.com/acme/flakewarden@4f2a9c1"


@pytest.fixture
def checkout(bot):
    (bot.folder / ".git").mkdir()
    (bot.folder / ".github/workflows").mkdir(parents=True)
    return bot.folder


def load(path):
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


def write_workflows(checkout, *texts):
    for number, text in enumerate(texts):
        (checkout / f".github/workflows/{number}.yml").write_text(text)


def followed(checkout):
    return load(checkout / SYNC)["on"]["workflow_run"]["workflows"]


def test_it_writes_three_files_and_prints_the_steps_for_the_test_job(bot, github, checkout):
    out = bot("init", "--source", URL).out
    assert all(f"wrote {path}" in out for path in (POLICY, SYNC, RERUN))
    assert "flakewarden-data/disabled.json" in out
    assert "if: ${{ !cancelled() }}" in out
    assert out.index("flakewarden scan") < out.index("CI needs no change") < out.index("FLAKEWARDEN_LIST")
    assert not github.requests


def test_it_overwrites_nothing(bot, checkout):
    (checkout / SYNC).write_text("on: schedule # mine")
    (checkout / RERUN).symlink_to(checkout / "elsewhere")
    made = bot("init", "--json").json
    assert (made["written"], made["kept"]) == ([POLICY], [SYNC, RERUN])
    assert (checkout / SYNC).read_text() == "on: schedule # mine"
    assert not (checkout / "elsewhere").exists()
    assert bot("init", "--json").json["written"] == []


def test_from_a_subfolder_it_writes_at_the_root(bot, checkout):
    (checkout / "src").mkdir()
    bot("init", "src")
    assert (checkout / SYNC).exists()


def test_with_no_test_job_in_sight_it_follows_the_workflows_that_run_for_new_code(bot, checkout):
    files = {
        "a.yml": 'name: "C++ *" # native\non: [push]\njobs: {test: {runs-on: windows-2025}}',
        "b.yaml": "on:\n  pull_request:\njobs: {test: {uses: acme/ci/.github/workflows/go.yml@v1}}",
        "c.yml": "name: Stale\non: schedule\njobs: {close: {runs-on: macos-latest}}",
        "d.yml": "name: flakewarden\non: push",
        "e.yml": "name: Broken\non: [",
    }
    for name, text in files.items():
        (checkout / ".github/workflows" / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    out = bot("init").out
    assert "Mend .github/workflows/e.yml, which cannot be read (line 2: " in out
    assert "were not read: acme/ci/.github/workflows/go.yml." in out
    assert followed(checkout) == [r"C\+\+ \*", ".github/workflows/b.yaml", load(checkout / RERUN)["name"]]


def test_a_workflow_for_tags_alone_or_for_calls_is_not_followed(bot, checkout):
    write_workflows(
        checkout,
        "name: Release\non: {push: {tags: [v*]}}",
        "name: Called\non: workflow_call",
        "name: Both\non: {push: {tags: [v*], branches-ignore: [wip]}}",
    )
    bot("init", "--runner", "other")
    assert followed(checkout) == ["Both"]


def test_a_project_in_another_language_gets_gate_and_no_rerun_workflow(bot, checkout):
    (checkout / "go.mod").touch()
    made = bot("init", "--json", "--workflow", "Go: tests").json
    assert made["written"] == [POLICY, SYNC]
    assert "command: YOUR_TEST_COMMAND" in made["steps"]
    assert followed(checkout) == ["Go: tests"]


def test_the_steps_fetch_from_the_branch_that_an_existing_policy_names(bot, checkout):
    (checkout / POLICY).write_text('publish.branch = "ci/list"')
    assert "/ci/list/disabled.json" in bot("init").out
    (checkout / POLICY).write_text("")
    assert 'Add branch = "flakewarden-data" under [publish]' in bot("init").out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("--source", f"git+{URL}"), URL),
        (("--source", "git@github.com:acme/flakewarden.git"), "ssh://git@github.com/acme/flakewarden.git"),
    ],
)
def test_flakewarden_is_installed_from_git_and_never_by_name(bot, checkout, arguments, expected):
    steps = yaml.safe_load(bot("init", "--json", *arguments).json["steps"])
    steps += [
        step for it in (SYNC, RERUN) for job in load(checkout / it)["jobs"].values() for step in job["steps"]
    ]
    installs = [step for step in steps if re.search(r"\$\{?SOURCE", step.get("run", ""))]
    assert [step["env"]["SOURCE"] for step in installs] == [expected] * 3
    assert not any(re.search(r"install.* \S*flakewarden", step.get("run", "")) for step in steps)


@pytest.mark.skipif(os.name != "posix", reason="The step runs on Linux.")
@pytest.mark.parametrize(("ref", "pinned"), [("", "new"), ("@v1", "old")])
def test_the_job_that_can_write_installs_only_what_its_commit_pins(bot, checkout, tmp_path, ref, pinned):
    bot("init")
    (script,) = [
        it["run"] for it in load(checkout / SYNC)["jobs"]["sync"]["steps"] if "pip" in it.get("run", "")
    ]
    origin = """
        git init -q origin && cd origin
        git config user.name test; git config user.email test@example.com
        commit() { echo $1 > requirements.txt; git add .; git commit -qm $1; }
        commit old; git tag v1; commit new
        pip() { echo "$(cat requirements.txt) $*"; }
    """
    source = f"file://{tmp_path}/origin{ref}"
    env = {"PATH": os.environ["PATH"], "RUNNER_TEMP": str(tmp_path), "SOURCE": source}
    calls = subprocess.check_output(["bash", "-ec", origin + script], cwd=tmp_path, env=env, text=True)
    assert calls.splitlines() == [
        f"{pinned} install --quiet --requirement .ci/build-requirements.txt",
        f"{pinned} install --quiet --no-build-isolation --constraint requirements.txt .",
    ]


def test_with_no_source_only_the_workflows_read_a_variable_as_a_fork_gets_none(bot, checkout):
    made = bot("init", "--json").json
    assert all("${{ vars.FLAKEWARDEN_SOURCE }}" in (checkout / it).read_text() for it in (SYNC, RERUN))
    assert "SOURCE: YOUR_FLAKEWARDEN_URL" in made["steps"]
    assert "in place of YOUR_FLAKEWARDEN_URL" in made["to_do"][0]


@pytest.mark.parametrize(("host", "expected"), [("github.com", URL), ("me:secret@github.com", None)])
def test_a_copy_installed_from_git_names_its_own_commit_but_no_password(monkeypatch, host, expected):
    origin = {"url": f"https://{host}/acme/flakewarden", "vcs_info": {"commit_id": "4f2a9c1"}}
    monkeypatch.setattr(
        source, "distribution", lambda _: SimpleNamespace(read_text=lambda _: json.dumps(origin))
    )
    assert source.git_url(None) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        ("--source", "flakewarden"),
        ("--source", "https://me:secret@github.com/acme/flakewarden"),
        ("--source", f"{URL} $(id)"),
        ("--workflow", "flakewarden"),
        ("missing",),
    ],
)
def test_a_wrong_call_writes_nothing(bot, checkout, arguments):
    error = bot("init", *arguments, status=2).err
    assert error.startswith("error: ")
    assert "secret" not in error
    assert not (checkout / POLICY).exists()


def test_a_file_in_the_way_gets_a_message(bot):
    (bot.folder / ".git").mkdir()
    (bot.folder / ".github").touch()
    assert "cannot be written" in bot("init", status=1).err


def test_the_sync_workflow_runs_nothing_that_a_stranger_wrote(bot, checkout):
    bot("init")
    workflow = load(checkout / SYNC)
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert not any("checkout" in step.get("uses", "") or "${{" in step.get("run", "") for step in steps)
    assert "github.event." not in json.dumps([workflow["env"], [step.get("env") for step in steps]])
    assert workflow["name"] not in followed(checkout)


def test_the_sync_workflow_never_overlaps_and_saves_the_database_after_a_failure(bot, checkout):
    bot("init")
    job = load(checkout / SYNC)["jobs"]["sync"]
    (save,) = (step for step in job["steps"] if "cache/save" in step.get("uses", ""))
    assert job["concurrency"] == "flakewarden-sync"
    assert save["if"].startswith("always()")
    assert job["env"]["FLAKEWARDEN_DATABASE_URL"].startswith(f"sqlite:///{save['with']['path']}/")


def test_the_policy_shows_true_defaults_and_valid_examples():
    text = (packaged("config") / "flakewarden.toml").read_text(encoding="utf-8")
    defaults = re.sub(r"(?m)^# (?=\w+ = )(?!.*# example)", "", text)
    assert "min_flakes" in tomllib.loads(defaults)["disable"]
    assert parse_policy(defaults.encode(), "").model_dump() == parse_policy(text.encode(), "").model_dump()
    examples = parse_policy(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", text).encode(), "")
    assert examples.platforms.named("gpu")
    assert Policy().jobs.is_rerun_disabled("rerun-disabled (ubuntu-latest)")
