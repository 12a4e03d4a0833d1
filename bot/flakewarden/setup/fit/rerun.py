"""The jobs of the rerun-disabled workflow: copies of the real test jobs, up to their last tests."""

import re
from dataclasses import dataclass, field

from flakewarden.setup.fit.documents import Table, items, table, text_of
from flakewarden.setup.fit.harm import action_of, has_secret, may_deploy, seems_to_send
from flakewarden.setup.fit.jobs import TestJob
from flakewarden.setup.fit.wiring import Addresses, Wiring
from flakewarden.setup.fit.workflows import WorkflowJob, Workflows, is_for_some_events

# Not `environment`, `permissions` or `concurrency`: a copy gets no rights, and cancels nothing.
_COPIED = ("runs-on", "container", "services", "env", "defaults")
_CHECKOUT = "actions/checkout"


class _NoCopyError(Exception):
    """The message says why, as a clause."""


@dataclass
class RerunJobs:
    workflows: Workflows
    addresses: Addresses
    jobs: Table = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # what, and from which job

    def add(self, test_job: TestJob) -> None:
        copier = _Copier(self.workflows)
        try:
            if copy := copier.copy_tests(test_job, self.addresses):
                self._keep(test_job.job, copy, copier.providers)
        except _NoCopyError as reason:
            copier.left_out = [f"all of it, as {reason}"]
        if copier.left_out:
            self.left_out.append(f"{test_job.job.id}: {'; '.join(dict.fromkeys(copier.left_out))}")

    def _keep(self, original: WorkflowJob, copy: Table, providers: Table) -> None:
        if any(self.jobs.get(name, provider) != provider for name, provider in providers.items()):
            raise _NoCopyError("a job that it needs has the name of another")
        if copy in [_without(job, "name") for job in self.jobs.values()]:
            return
        self.jobs |= providers
        if title := original.definition.get("name"):
            copy = {"name": f"rerun-disabled / {title}"} | copy
        first = f"rerun-disabled-{original.id}"
        ids = [first, *(f"{first}-{number}" for number in range(2, len(self.jobs) + 2))]
        self.jobs[next(name for name in ids if name not in self.jobs)] = copy


@dataclass
class _Copier:
    """Of one test job."""

    workflows: Workflows
    left_out: list[str] = field(default_factory=list)
    providers: Table = field(default_factory=dict)  # copies of the jobs that it needs

    def copy_tests(self, job: TestJob, addresses: Addresses) -> Table | None:
        """None if no step of it can repeat disabled tests."""
        wiring = Wiring(job, self.workflows.root, addresses, rerun_disabled=True)
        if not (steps := self._up_to_last_tests(job, wiring)):
            return None
        if job.is_downstream:
            raise _NoCopyError("its tests are another repository's")
        if may_deploy(job.job, self._opened(steps)):
            raise _NoCopyError("not every branch may run it, and its machine may hold keys to deploy with")
        steps = self._harmless(steps, tests_run_if=[step.get("if") for step in steps if _repeats_tests(step)])
        if not any(map(_repeats_tests, steps)):
            raise _NoCopyError("its test step sends something or needs a secret")
        return self._copy(job.job, steps + wiring.upload())

    def _up_to_last_tests(self, job: TestJob, wiring: Wiring) -> list[Table]:
        """Its set-up, and the test steps that can repeat disabled tests. Empty if none can."""
        testing = [step.origin for step in job.steps if step.tests]
        steps: list[Table] = []
        end = 0
        for step in job.steps:
            if step.origin not in testing:
                steps.append(step.definition)
            elif not step.tests or wiring.only_builds(step):
                steps.append(self._without_secret_variables(step.definition))
            elif wired := wiring.wire(step):
                steps += map(self._without_secret_variables, wired)
                end = len(steps)
        return steps[:end]

    def _harmless(self, steps: list[Table], *, tests_run_if: list[object]) -> list[Table]:
        """Without the risky steps, those that are kept for some events, and those that read their outputs."""
        kept, gone = [], set[str]()
        for step in map(self._with_plain_checkout, steps):
            # The tests, and what goes with them, must run at night too.
            if is_for_some_events(step) and step["if"] in tests_run_if:
                step = _without(step, "if")
            is_restricted = is_for_some_events(step) and action_of(step) != _CHECKOUT
            reads_gone = gone & set(re.findall(r"\bsteps\.([\w-]+)\.", text_of(step)))
            if is_restricted or reads_gone or self._is_risky(step):
                gone.add(str(step.get("id")))
                self.left_out.append(f'the step "{_label(step)}"')
            else:
                kept.append(step)
        return kept

    def _copy(self, job: WorkflowJob, steps: list[Table]) -> Table:
        copied = (*_COPIED, "outputs") if job.id in self.providers else _COPIED
        copy = self._without_secrets({key: job.definition[key] for key in copied if key in job.definition})
        if matrix := table(job.definition.get("strategy")).get("matrix"):
            copy = {"strategy": {"fail-fast": "false", "matrix": matrix}} | copy
        copy |= {"timeout-minutes": "60", "steps": steps}

        needs = set(re.findall(r"\bneeds\.([\w-]+)\.", text_of(copy)))
        if "download-artifact" in text_of(steps):
            needs |= set(map(str, items(job.definition.get("needs"))))
        for name in sorted(needs - set(self.providers)):
            self._provide(job.sibling(name))
        return ({"needs": sorted(needs)} if needs else {}) | copy

    def _provide(self, job: WorkflowJob) -> None:
        """Whole or not at all, as any step may make what the tests need."""
        steps = [self._with_plain_checkout(step) for step in job.steps]
        is_risky = any(self._is_risky(step) for step in steps if action_of(step) != "actions/upload-artifact")
        if not steps or is_risky or "environment" in job.definition or may_deploy(job, self._opened(steps)):
            raise _NoCopyError(f"it needs the job {job.id}, which cannot be copied")
        self.providers[job.id] = {}  # first, in case jobs need each other
        self.providers[job.id] = self._copy(job, steps)

    def _is_risky(self, step: Table) -> bool:
        return has_secret(step) or any(map(seems_to_send, self._opened([step])))

    def _opened(self, steps: list[Table]) -> list[Table]:
        """With the steps of the composite actions among them."""
        return [*steps, *(inner for step in steps for inner in self.workflows.steps_inside(step)[1])]

    def _with_plain_checkout(self, step: Table) -> Table:
        """A checkout mostly works without its own token, and nothing works without a checkout."""
        return self._without_secrets(step) if action_of(step) == _CHECKOUT else step

    def _without_secret_variables(self, step: Table) -> Table:
        env = self._without_secrets(table(step.get("env")))
        return _without(step, "env") | ({"env": env} if env else {})

    def _without_secrets(self, settings: Table) -> Table:
        kept: Table = {}
        for key, value in settings.items():
            if not has_secret(value):
                kept[key] = value
            elif not isinstance(value, dict) or key == "credentials":
                self.left_out.append(f"the secret in {key}")
            elif rest := self._without_secrets(value):
                kept[key] = rest
        return kept


def _repeats_tests(step: Table) -> bool:
    is_under_plugin = "FLAKEWARDEN_RERUN_DISABLED" in table(step.get("env"))
    return is_under_plugin or "rerun-disabled" in table(step.get("with"))


def _label(step: Table) -> str:
    script = str(step.get("run") or table(step.get("with")).get("command", ""))
    return step.get("name") or script.strip().partition("\n")[0] or action_of(step)


def _without(settings: Table, key: str) -> Table:
    return {name: value for name, value in settings.items() if name != key}
