"""Two busier weeks, for the dashboard. The reports are invented; what the bot makes of them is not."""

import random
import xml.etree.ElementTree as ET
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from flakewarden.demo.cast import CODEOWNERS, SOUND, TROUBLES, Trouble
from flakewarden.model.identity import TestId
from flakewarden.model.policy_file import REPOSITORY_POLICY
from flakewarden.sandbox import Sandbox, SandboxArtifact, SandboxJob, SandboxRepository, SandboxStep
from flakewarden_shared.failures import shape_id

DAYS = 14
_SEED = 1
_MINUTES = {"linux": 9, "windows": 17, "macos": 13, "gpu": 22}
_REPEATS = 50
_LOST_REPORT = (12, "macos")  # the day and the platform
_FAILED_INSTALLS = {(2, "macos"), (5, "linux"), (8, "windows"), (9, "linux"), (11, "macos")}
_INSTALL_LOG = (
    "##[group]Run pip install -r requirements.txt",
    "##[endgroup]",
    "ERROR: Could not install packages due to an OSError: [Errno 104] Connection reset by peer",
    "##[error]Process completed with exit code 1.",
)


class Fortnight:
    def __init__(self, github: Sandbox, repository: SandboxRepository, sync: Callable[[], object]) -> None:
        self._github, self._repository, self._sync = github, repository, sync
        self._luck = random.Random(_SEED)
        self._day = 0
        self._listed: dict[TestId, Mapping[str, Any]] = {}
        repository.put_file(REPOSITORY_POLICY, "reruns.enabled = true\n")
        repository.put_file("CODEOWNERS", CODEOWNERS)
        for trouble in TROUBLES:
            repository.put_file(trouble.file, "# Invented for the demo.\n")
        repository.open_issue("UNSTABLE CI / docs", "The link checker keeps timing out.")

    def play_day(self, disabled: Mapping[str, Any]) -> None:
        self._listed = {TestId(entry["suite"], entry["name"]): entry for entry in disabled["tests"]}
        end = self._github.now() + timedelta(days=1)
        self._nightly()
        pushes = self._luck.randint(2, 4)
        for number in range(pushes):
            self._github.advance((end - self._github.now()) / (pushes - number) - timedelta(hours=1))
            self._push(is_first=number == 0)
        self._day += 1

    def _nightly(self) -> None:
        jobs = []
        for platform in _MINUTES:
            listed = [trouble for trouble in TROUBLES if self._entry(trouble, platform)]
            cases = [self._repeated_case(trouble, platform) for trouble in listed]
            jobs.append(_job("rerun-disabled", platform, cases))
        self._repository.add_run(jobs, event="schedule", workflow="Nightly", sha=self._last_commit())

    def _push(self, *, is_first: bool) -> None:
        jobs = {platform: self._tests(platform) for platform in _MINUTES}
        for platform in _MINUTES if is_first else ():
            if (self._day, platform) == _LOST_REPORT:
                jobs[platform] = SandboxJob(jobs[platform].name, "failure")
            elif (self._day, platform) in _FAILED_INSTALLS:
                jobs[platform] = self._failed_install(jobs[platform].name)
        run = self._repository.add_run(list(jobs.values()))
        self._github.advance(timedelta(minutes=30))
        if again := [self._tests(platform) for platform, job in jobs.items() if job.conclusion == "failure"]:
            if is_first:  # a sync after every red run would keep the reader waiting
                self._sync()  # the bot asks for a re-run if it knows the cause; if not, a person does
            self._github.advance(timedelta(minutes=1))
            run.rerun(again)
        self._github.advance(timedelta(minutes=30))

    def _failed_install(self, name: str) -> SandboxJob:
        steps = [SandboxStep("Install dependencies", "failure"), SandboxStep("Run tests", "skipped")]
        log = "".join(f"{self._github.now():%Y-%m-%dT%H:%M:%S}.0000000Z {line}\n" for line in _INSTALL_LOG)
        return SandboxJob(name, "failure", steps=steps, log=log, duration=timedelta(minutes=3))

    def _tests(self, platform: str) -> SandboxJob:
        cases = [self._regular_case(trouble, platform) for trouble in TROUBLES]
        return _job("test", platform, [*map(_testcase, SOUND), *cases])

    def _regular_case(self, trouble: Trouble, platform: str) -> ET.Element:
        entry = self._entry(trouble, platform)
        if entry.get("action") == "skip":
            ET.SubElement(case := _testcase(trouble.test), "skipped")
            return case
        muted, guard = bool(entry) and not trouble.crashes, entry.get("guard")
        attempts = [self._attempt(trouble, platform)]
        while muted and guard and "passed" not in attempts and len(attempts) <= guard["retries"]:
            attempts.append(self._attempt(trouble, platform))
        failure = self._failure(trouble)
        forgiven = not guard or "passed" in attempts or shape_id(failure) in guard["uncured"]
        return _reported(trouble, attempts, failure, muted=muted and forgiven)

    def _repeated_case(self, trouble: Trouble, platform: str) -> ET.Element:
        attempts = [self._attempt(trouble, platform) for _ in range(_REPEATS)]
        return _reported(trouble, attempts, self._failure(trouble), muted=not trouble.crashes)

    def _attempt(self, trouble: Trouble, platform: str) -> str:
        chance = trouble.chance if platform in trouble.platforms and self._day in trouble.days else 0
        return "failed" if self._luck.random() < chance else "passed"

    def _failure(self, trouble: Trouble) -> str:
        message = trouble.message.format(n=self._luck.randint(2000, 9000))
        return f"{message}\n\n{trouble.file}:42: in {trouble.test.name}"

    def _entry(self, trouble: Trouble, platform: str) -> Mapping[str, Any]:
        """Empty where the test is not disabled."""
        entry = self._listed.get(trouble.test)
        return entry if entry and platform in entry["platforms"] else {}

    def _last_commit(self) -> str:
        return next(reversed(self._repository.runs.values())).sha


def _reported(trouble: Trouble, attempts: Sequence[str], failure: str, *, muted: bool) -> ET.Element:
    """As the plugin would report it."""
    case, facts = _testcase(trouble.test), {"attempts": ",".join(attempts), "file": trouble.file}
    if "failed" in attempts:
        facts["failure"] = failure
        if trouble.crashes:
            facts["crashed"] = "true"
        if muted:
            facts["muted"] = "true"
        ET.SubElement(case, "skipped" if muted else "failure")
    properties = ET.SubElement(case, "properties")
    for name, value in facts.items():
        ET.SubElement(properties, "property", name=f"flakewarden.{name}", value=value)
    return case


def _testcase(test: TestId) -> ET.Element:
    return ET.Element("testcase", classname=test.suite, name=test.name)


def _job(kind: str, platform: str, cases: Sequence[ET.Element]) -> SandboxJob:
    suite = ET.Element("testsuite", name="pytest")
    suite.extend(cases)
    return SandboxJob(
        f"{kind} ({platform})",
        "failure" if suite.findall("*/failure") else "success",
        artifacts=[SandboxArtifact("junit-{job_id}", {"junit.xml": ET.tostring(suite)})],
        duration=timedelta(minutes=_MINUTES[platform]),
    )
