"""Changes a job's test steps so that they obey the list and upload a report."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten

from flakewarden.setup.fit.documents import EXPRESSION, Table, dump, read_text, table, text_of
from flakewarden.setup.fit.gated import calls_gate
from flakewarden.setup.fit.jobs import STEERED_DIRECTLY, JobStep, TestJob
from flakewarden.setup.fit.sessions import PassEnv

_STEERED_THROUGH_SCRIPTS = {"jest", "vitest", "playwright"}
_OWN_REPORTS = {"maven": "**/target/*-reports/TEST-*.xml", "gradle": "**/build/test-results/**/TEST-*.xml"}

_PLUGIN = '"git+$SOURCE#subdirectory=plugin"'
_PLUGIN_FOLDER = "flakewarden-plugin"
_PATH_SEPARATOR = "${{ runner.os == 'Windows' && ';' || ':' }}"
# pytest fills these in, so that one environment's report does not replace another's.
_SESSION_NAME = {"tox": "-$TOX_ENV_NAME", "nox": "-$NOX_CURRENT_SESSION"}
_VARIABLE = re.compile(r"\$\{\{.*?\}\}|\$?\{.*?\}|\$\(.*?\)|\$\w+")
_NO_AUTOLOAD = re.compile("PYTEST_DISABLE_PLUGIN_AUTOLOAD|--disable-plugin-autoload")
_JUNIT_OPTION = re.compile(r"--junit-?xml[= ][\"']?((?:\$\{\{.*?\}\}|[^\s\"'])+)")


@dataclass(frozen=True)
class Addresses:
    source: str  # a git URL
    action: str
    disabled_list: str


@dataclass
class Wiring:
    """Of one job. Call `wire` for each test step, then `upload`."""

    job: TestJob
    root: Path
    addresses: Addresses
    rerun_disabled: bool = False
    notes: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    _has_plugin: bool = False

    def wire(self, step: JobStep) -> list[Table]:
        """The steps that take its place. None, with a note, if it needs a person."""
        script = str(step.definition["run"]).strip()
        if any(calls_gate(found.context) for found in step.tests):
            obstacle = "runs `gate` inside a script. To repeat disabled tests, pass that `--rerun-disabled`."
        elif all(found.runner == "pytest" for found in step.tests):
            return [*self._install_plugin(), self._under_plugin(step)]
        else:
            obstacle = self._obstacle(step)
        if obstacle:
            self._note(f"`{shorten(script, 60, placeholder=' …')}` {obstacle}")
            return []
        return [self._under_gate(step)]

    def only_builds(self, step: JobStep) -> bool:
        """Whether `gate` can repeat none of its tests, although later steps may need what it builds."""
        return all(found.runner in _OWN_REPORTS for found in step.tests)

    def upload(self) -> list[Table]:
        inputs = {"name": "junit-${{ job.check_run_id }}", "path": "\n".join(dict.fromkeys(self.reports))}
        step = {"uses": "actions/upload-artifact@v7", "if": "${{ !cancelled() }}", "with": inputs}
        return [step] if self.reports else []

    def _obstacle(self, step: JobStep) -> str:
        found, script = step.tests[0], str(step.definition["run"]).strip()
        defaults = table(table(self.job.job.definition.get("defaults")).get("run"))
        shell = str((defaults | step.definition).get("shell", "bash"))
        if len({found.runner for found in step.tests}) > 1:
            return "starts more than one runner. Give each a step of its own."
        if found.runner not in {*_STEERED_THROUGH_SCRIPTS, *STEERED_DIRECTLY, *_OWN_REPORTS}:
            return "writes no report that `gate` can ask for. To mute its tests, see docs/runners.md."
        if "docker" in found.through:
            return "runs in a container. Run `flakewarden gate` inside it, as in docs/runners.md."
        if shell not in ("bash", "sh"):
            return (
                f"needs the shell `{shell}`, and the Action uses bash. Run `flakewarden gate` in that shell."
            )
        is_compound = re.search(r"[\n|;&<>]", EXPRESSION.sub("", script).replace("\\\n", " "))
        if found.runner in STEERED_DIRECTLY and (found.through or is_compound):
            return f"hides `{STEERED_DIRECTLY[found.runner]}` from `gate`. Make that a step of its own."
        return ""

    def _under_gate(self, step: JobStep) -> Table:
        runner, command = step.tests[0].runner, str(step.definition["run"]).strip()
        if runner in STEERED_DIRECTLY and re.match(r"\w+=", command):
            command = f"env {command}"  # the Action passes only a program on word by word
        inputs = {"command": command, "list": self.addresses.disabled_list, "token": "${{ github.token }}"}
        inputs |= {"reports": _OWN_REPORTS[runner]} if runner in _OWN_REPORTS else {"runner": runner}
        inputs["output"] = self._report_name()
        if step.folder != ".":
            inputs["working-directory"] = step.folder
        if self.rerun_disabled:
            inputs["rerun-disabled"] = "true"
        self._expect(step, inputs["output"])
        replaced = ("run", "shell", "working-directory")
        kept = {key: value for key, value in step.definition.items() if key not in replaced}
        return kept | {"uses": self.addresses.action, "with": inputs}

    @property
    def _is_isolated(self) -> bool:
        """Whether the tests have an environment of their own, which a plain `pip install` would miss."""
        in_container = "docker" in self.job.through
        has_venv = re.search(r"venv\b|virtualenv|conda|mamba|pixi", text_of(self.job.job.steps))
        return self.job.installer != "pip" or in_container or bool(has_venv)

    def _install_plugin(self) -> list[Table]:
        if self._has_plugin:
            return []
        self._has_plugin = True
        has_uv = self.job.installer == "uv" or "setup-uv" in text_of(self.job.job.steps)
        command = f"pip install {_PLUGIN}"
        if self._is_isolated:
            pip = "uv pip" if has_uv else "pip"
            command = f'{pip} install --no-deps --target "$RUNNER_TEMP/{_PLUGIN_FOLDER}" {_PLUGIN}'
        return [{"run": command, "shell": "bash", "env": {"SOURCE": self.addresses.source}}]

    def _under_plugin(self, step: JobStep) -> Table:
        inherited = table(self.job.job.definition.get("env")) | table(step.definition.get("env"))
        context = "\n".join([text_of(inherited), *(found.context for found in step.tests)])
        env = {
            "FLAKEWARDEN_LIST": self.addresses.disabled_list,
            "FLAKEWARDEN_LIST_TOKEN": "${{ github.token }}",
            "FLAKEWARDEN_JOB_ID": "${{ job.check_run_id }}",
        }

        def extend(name: str, *values: str, separator: str) -> None:
            if values:
                env[name] = separator.join(filter(None, [str(inherited.get(name, "")), *values]))

        if self.rerun_disabled:
            env["FLAKEWARDEN_RERUN_DISABLED"] = "true"
            env["FLAKEWARDEN_REPRO_BUDGET"] = "600"  # seconds, to look for the causes of their flakes
        extend("PYTEST_ADDOPTS", *self._to_load(context), *self._to_report(step, context), separator=" ")
        if self._is_isolated:
            extend("PYTHONPATH", f"${{{{ runner.temp }}}}/{_PLUGIN_FOLDER}", separator=_PATH_SEPARATOR)
        if "tox" in step.through:
            pass_env = PassEnv.of(self.root / step.folder)
            extend("TOX_OVERRIDE", pass_env.override, separator=";")
            self._note(pass_env.note)
        self._note_lost_variables(step, context, env)
        return step.definition | {"env": table(step.definition.get("env")) | env}

    def _to_load(self, context: str) -> list[str]:
        """The option that loads the plugin, if pytest would not."""
        texts = [context, text_of(self.job.job.steps), read_text(self.root / "pyproject.toml")]
        return ["-p pytest_flakewarden"] if any(map(_NO_AUTOLOAD.search, texts)) else []

    def _to_report(self, step: JobStep, context: str) -> list[str]:
        """The option that asks for a report, unless the step writes one. Either way, it is to be uploaded."""
        own = _JUNIT_OPTION.search(context)
        session = next((name for tool, name in _SESSION_NAME.items() if tool in step.through), "")
        report = own[1] if own else self._report_name().replace(".xml", f"{session}.xml")
        pattern = _VARIABLE.sub("*", report)
        may_move = step.through or "*" in pattern or re.search(r"\b(cd|pushd) ", step.definition["run"])
        self._expect(step, f"**/{posixpath.basename(pattern)}" if may_move else pattern)
        return [] if own else [f"--junitxml={report}"]

    def _note_lost_variables(self, step: JobStep, context: str, env: Table) -> None:
        if "docker" in step.through:
            flags = " ".join(
                f"-e {name}" for name in [*env, "FLAKEWARDEN_RERUN_DISABLED", "GITHUB_EVENT_PATH"]
            )
            self._note(
                "A container gets no variables. Have it write its report to the checkout, and give it:\n"
                f'  -v "$RUNNER_TEMP:$RUNNER_TEMP" {flags}'
            )
        for name in ("PYTHONPATH", "PYTEST_ADDOPTS"):
            if name in env and re.search(rf"\b{name} *=(?!.*{name})", context):
                self._note(f"A script or setting replaces {name}. Make it keep the value from the step too.")
        if len(step.tests) > 1:
            self._note("A step runs pytest more than once. Give each run its own --junitxml, and upload all.")

    def _report_name(self) -> str:
        return f"junit-{len(self.reports) + 1}.xml" if self.reports else "junit.xml"

    def _expect(self, step: JobStep, report: str) -> None:
        self.reports.append(posixpath.normpath(posixpath.join(step.folder, report)))

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


@dataclass(frozen=True)
class JobWiring:
    """For one test job, as `init` prints it."""

    path: str
    job: str
    runners: list[str]
    installer: str
    matrix: list[str]
    steps: str  # YAML, in place of its test steps
    notes: list[str]


def advise(job: TestJob, root: Path, addresses: Addresses) -> JobWiring:
    wiring = Wiring(job, root, addresses)
    wired = [(step, wiring.wire(step) if step.tests else []) for step in job.steps]
    changed = [step for step, news in wired if news]
    origins = [step.origin for step in changed]
    # The other commands of a step that was split are shown too, or they would be lost.
    steps = [new for step, news in wired if step.origin in origins for new in news or [step.definition]]
    actions = dict.fromkeys(step.action for step in changed)
    notes = [f"The test steps are in {path}. Its inputs are filled in here." for path in actions if path]
    text = dump(steps + wiring.upload()) if steps else ""
    return JobWiring(
        job.job.path, job.job.id, job.runners, job.installer, job.matrix, text, notes + wiring.notes
    )
