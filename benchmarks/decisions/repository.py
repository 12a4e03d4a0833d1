"""The product's own rules, given what a sync would give them, with the database and the issues in memory."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from benchmarks.decisions.muting import Disable, Disabled
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Conclusion, Run, RunStatus
from flakewarden.model.policy import Policy
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.reruns import Rerun
from flakewarden.rules.decide import counts_from, decide
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.reruns import decide_rerun
from flakewarden.rules.timeline import Timeline
from flakewarden.rules.verdicts import Verdict
from flakewarden.rules.window import window_start


class Repository:
    def __init__(self, policy: Policy, test_count: int) -> None:
        self.timeline = Timeline(policy)
        self.histories: defaultdict[TestId, History] = defaultdict(History)
        self.disabled: Disabled = {}
        self._policy, self._test_count = policy, test_count
        self._issues: dict[int, Issue] = {}
        self._verdicts: Sequence[Verdict] = ()
        self._asked: deque[Rerun] = deque(maxlen=policy.reruns.per_day)

    def sync(self, now: datetime) -> None:
        # A sync loads no older job, so the issues' markers must do the remembering here too.
        window = window_start(self.timeline.runs(), self._policy, now)
        oldest = min(window, counts_from(self._issues.values(), self._policy, now))
        old = len(self.timeline.ended_before(oldest))
        for history in self.histories.values():
            for jobs in (history.passed, history.failed, history.skipped):
                jobs.remove_range(0, old)

        decision = decide(self._evidence(), self._issues.values(), self._policy, now)
        for action in decision.actions:
            number = action.after.number or len(self._issues) + 1
            self._issues[number] = replace(action.after, number=number, changed_at=now)
        self._verdicts = decision.verdicts
        self.disabled = {
            entry.test: Disable(issue.state, entry.platforms, issue.guard(entry.test))
            for issue in self._issues.values()
            if issue.is_open
            for entry in issue.entries
        }

    def asks_for_rerun(self, excerpts: Sequence[Excerpt], others: Iterable[Run], now: datetime) -> bool:
        """`excerpts` are the jobs of a red first attempt."""
        job = excerpts[0].job
        status = RunStatus(job.run, 1, 1, job.started_at, job.ended_at, conclusion=Conclusion.FAILURE)
        knowledge = Knowledge(self._evidence(), self._verdicts, self._issues.values(), self._policy, now)
        ruling = decide_rerun(status, excerpts, knowledge, now, others=others, asked=self._asked)
        if ruling.rerun:
            self._asked.append(Rerun(job.run.id, now))
        return ruling.rerun

    def _evidence(self) -> Evidence:
        histories = {
            test: history
            for test, history in self.histories.items()
            if history.failed or test in self.disabled
        }
        return Evidence(self.timeline, histories, self._test_count)
