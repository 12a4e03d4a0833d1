"""The jobs of the rerun-disabled workflow: copies of the real test jobs, up to their last tests."""

import re
from dataclasses import dataclass, field

from flakewarden.setup.fit.documents import Table, items, table, text_of
from flakewarden.setup.fit.jobs import TestJob
from flakewarden.setup.fit.wiring import Addresses, Wiring
from flakewarden.setup.fit.workflows import WorkflowJob, Workflows

# Not `environment`, `permissions` or `concurrency`: a copy gets no rights, and cancels nothing.
_COPIED = ("runs-on", "container", "services", "env", "defaults")
_SECRET = re.compile(r"\bsecrets(\.(?!(?i:github_token)\b)[\w-]+|\[|\))")
_SENDS = re.compile(
    r"\b(deploy|publish|upload|codecov|coveralls)(?![\w/])"
    r"|\b(git|docker) push\b|\bgh (release|pr|issue)\b|\baws s3\b"
)
_INSTALLS_AND_COMMENTS = re.compile(r"\b(pip3?|npm|go) install\b[^&;\n]*|(^|\s)#.*")
_SENDING_ACTION = re.compile(
    r"deploy|publish|upload|codecov|coveralls|release|login|credentials|auth\b|push|comment|commit|pages"
)
_ABOUT_THE_EVENT = re.compile(r"github\.(event|ref|head_ref|base_ref|actor)|needs\.")


@dataclass
class RerunJobs:
    workflows: Workflows
    addresses: Addresses
    jobs: Table = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # what, and from which job

    def add(self, test_job: TestJob) -> None:
        wiring = Wiring(test_job, self.workflows.root, self.addresses, rerun_disabled=True)
        job, copier = test_job.job, _Copier(self.workflows)
        if not (steps := copier.up_to_last_tests(test_job, wiring)):
            return
        copy = copier.copy(job, copier.harmless(steps) + wiring.upload())
        providers, left_out = copier.providers, copier.left_out
        if not any(map(_repeats_tests, copy["steps"])):
            left_out = ["all of it, as its test step sends something or needs a secret"]
        elif not all(
            provider and self.jobs.get(name, provider) == provider for name, provider in providers.items()
        ):
            left_out = ["all of it, as it needs another job that cannot be copied"]
        elif copy not in [{key: it[key] for key in it if key != "name"} for it in self.jobs.values()]:
            self.jobs |= providers
            title = {"name": f"rerun-disabled / {job.definition['name']}"} if "name" in job.definition else {}
            self.jobs[self._free_id(job.id)] = title | copy
        if left_out:
            self.left_out.append(f"{job.id}: {'; '.join(dict.fromkeys(left_out))}")

    def _free_id(self, original: str) -> str:
        first = f"rerun-disabled-{original}"
        ids = [first, *(f"{first}-{number}" for number in range(2, len(self.jobs) + 2))]
        return next(name for name in ids if name not in self.jobs)


@dataclass
class _Copier:
    workflows: Workflows
    left_out: list[str] = field(default_factory=list)
    providers: Table = field(default_factory=dict)  # the jobs that it needs; None if one cannot be copied

    def up_to_last_tests(self, job: TestJob, wiring: Wiring) -> list[Table]:
        """Its set-up, and the test steps that can repeat disabled tests. Empty if none can."""
        testing = [step.origin for step in job.steps if step.tests]
        steps: list[Table] = []
        end = 0
        for step in job.steps:
            if step.origin not in testing:
                steps.append(step.definition)
            elif not step.tests or wiring.only_builds(step):
                steps.append(self._for_the_night(step.definition))
            elif wired := wiring.wire(step):
                steps += map(self._for_the_night, wired)
                end = len(steps)
        return steps[:end]

    def copy(self, job: WorkflowJob, steps: list[Table]) -> Table:
        copied = (*_COPIED, "outputs") if job.id in self.providers else _COPIED
        copy = self._without_secrets({key: job.definition[key] for key in copied if key in job.definition})
        if matrix := table(job.definition.get("strategy")).get("matrix"):
            copy = {"strategy": {"fail-fast": "false", "matrix": matrix}} | copy
        copy |= {"timeout-minutes": "60", "steps": steps}

        needs = set(re.findall(r"\bneeds\.([\w-]+)\.", text_of(copy)))
        if "download-artifact" in text_of(steps):
            needs |= set(map(str, items(job.definition.get("needs"))))
        for name in sorted(needs - set(self.providers)):
            self._provide(WorkflowJob(name, job.path, table(job.siblings.get(name)), job.siblings))
        return ({"needs": sorted(needs)} if needs else {}) | copy

    def harmless(self, steps: list[Table]) -> list[Table]:
        """Without those that send something or need a secret, and those that read their outputs."""
        kept, gone = [], set[str]()
        for original in steps:
            step = self._stripped(original)
            reads_gone = gone & set(re.findall(r"\bsteps\.([\w-]+)\.", text_of(step)))
            if reads_gone or self._is_risky(step):
                gone.add(str(step.get("id")))
                label = step.get("name") or _script(step).strip().partition("\n")[0] or _action(step)
                self.left_out.append(f'the step "{label}"')
            else:
                kept.append(step)
        return kept

    def _provide(self, job: WorkflowJob) -> None:
        """Whole or not at all, as any step may make what the tests need."""
        self.providers[job.id] = None
        steps = [self._stripped(step) for step in job.steps]
        if steps and not any(self._is_risky(it) for it in steps if _action(it) != "actions/upload-artifact"):
            self.providers[job.id] = self.copy(job, steps)

    def _is_risky(self, step: Table) -> bool:
        _, inner = self.workflows.steps_inside(step)
        return any(map(_sends, [step, *inner])) or bool(_SECRET.search(text_of(step)))

    def _stripped(self, step: Table) -> Table:
        """A checkout mostly works without its own token, and nothing works without a checkout."""
        return self._without_secrets(step) if _action(step) == "actions/checkout" else step

    def _for_the_night(self, step: Table) -> Table:
        """Tests run without their secrets, and not only for the events that they were kept for."""
        step = dict(step)
        if _ABOUT_THE_EVENT.search(text_of(step.get("if"))):
            del step["if"]
        env = self._without_secrets(table(step.pop("env", None)))
        return step | {"env": env} if env else step

    def _without_secrets(self, settings: Table) -> Table:
        kept: Table = {}
        for key, value in settings.items():
            if not _SECRET.search(text_of(value)):
                kept[key] = value
            elif not isinstance(value, dict) or key == "credentials":
                self.left_out.append(f"the secret in {key}")
            elif rest := self._without_secrets(value):
                kept[key] = rest
        return kept


def _repeats_tests(step: Table) -> bool:
    return "FLAKEWARDEN_RERUN_DISABLED" in table(step.get("env")) or "rerun-disabled" in table(
        step.get("with")
    )


def _sends(step: Table) -> bool:
    is_gate = "rerun-disabled" in table(step.get("with"))
    script = _INSTALLS_AND_COMMENTS.sub("", _script(step))
    return bool(_SENDS.search(script) or (not is_gate and _SENDING_ACTION.search(_action(step))))


def _action(step: Table) -> str:
    return str(step.get("uses", "")).partition("@")[0]


def _script(step: Table) -> str:
    return str(step.get("run") or table(step.get("with")).get("command", ""))
