"""Verdicts on single tests. What follows from them is decided elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Issue, State
from flakewarden.model.jobs import Job
from flakewarden.model.platforms import EVERYWHERE, where
from flakewarden.model.policy import Policy
from flakewarden.model.results import Doubt
from flakewarden.model.wording import counted, span
from flakewarden.rules.breakages import find_breakages, unmended_failure
from flakewarden.rules.episodes import OUTAGE_LASTS
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.failure_rates import Rates
from flakewarden.rules.flakes import BROKEN_AFTER, Failures, Flake, Proof
from flakewarden.rules.proofs import ENOUGH_COMEBACKS
from flakewarden.rules.recovery import Recovery
from flakewarden.rules.recovery.places import flaked_jobs
from flakewarden.rules.recovery.record import TrackRecord
from flakewarden.rules.verdicts import Status, Verdict
from flakewarden.rules.window import LastRuns, window_length, window_start

# Enough to show why a test is disabled, and to find a flake on a new platform. `of_enabled` weighs them all.
_LATEST_FAILURES = 50
_SUSPECT_COMEBACKS = 3  # make a suspect of a test with no flake
_DOUBTS = {
    Doubt.SHARED_TITLE: "several tests share its title, so a pass does not clear a failure",
    Doubt.PSEUDO_TEST: "it stands for an error outside any test",
    Doubt.PARENT: "it failed through a subtest",
}


class Review:
    def __init__(
        self,
        evidence: Evidence,
        listed: Iterable[TestId],
        policy: Policy,
        now: datetime,
        issues: Iterable[Issue] = (),
    ) -> None:
        self.evidence, self.policy, self.now = evidence, policy, now
        timeline = evidence.timeline
        self.start = evidence.window_start or window_start(timeline.runs(), policy, now)
        self.window = timeline.started_since(self.start) & timeline.usable
        self.window_length = window_length(timeline, self.start, policy, now)
        self._in_window = f"in the last {span(self.window_length)}"
        self._rates = Rates(timeline, self.start)
        self._regular = self.window & timeline.regular
        self._regular_on_trunk = self._regular & timeline.trunk
        self.failures_of = {
            test: Failures(test, evidence, self.window, latest=_LATEST_FAILURES)
            for test in evidence.histories
        }
        # An open issue has the last word on what a name means.
        ordered = sorted(issues, key=lambda issue: issue.is_open)
        self._targets = {
            test: issue.target_among(test, evidence.histories, policy.tests.matching)
            for issue in ordered
            for test in issue.named
        }
        self._covered = policy.tests.matching.covered([*listed, *self._targets.values()], self.failures_of)
        self._recoveries: dict[tuple[int, TestId], Recovery] = {}
        self._last_runs = LastRuns(timeline, policy)

    def covered_by(self, listed: TestId) -> list[TestId]:
        covered = self._covered.get(self._targets.get(listed, listed))
        return sorted(covered or {listed} & self.failures_of.keys())

    def failures_under(self, listed: TestId) -> list[Failures]:
        """Of each test that a name covers."""
        return [self.failures_of[test] for test in self.covered_by(listed)]

    def flakes_under(self, listed: TestId) -> list[Flake]:
        return [flake for failures in self.failures_under(listed) for flake in failures.flakes]

    def history_under(self, listed: TestId) -> History:
        return History.of_all([failures.history for failures in self.failures_under(listed)])

    def recovery(self, issue: Issue, test: TestId) -> Recovery:
        memory, recovery = issue.memory(test), self._recoveries.get((issue.number, test))
        if recovery is None or not recovery.holds_for(memory):
            history, flakes = self.history_under(test), self.flakes_under(test)
            memory = replace(memory, flaked_in=flaked_jobs(memory.flaked_in, flakes, self.evidence.timeline))
            start = self.now - self.policy.disable.window
            record = TrackRecord(memory, history, flakes, self.evidence, start)
            recovery = self._recoveries[issue.number, test] = Recovery(record, self.policy, self.now)
        return recovery

    def of_enabled(self, test: TestId, closed_at: datetime = LONG_AGO) -> Verdict:
        """The verdict on a test that runs, and whose issue, if it had one, closed at `closed_at`."""
        failures, timeline = self.failures_of[test], self.evidence.timeline
        jobs = failures.positions - self._too_old(failures)
        if closed_at != LONG_AGO:
            jobs &= timeline.started_since(closed_at)
            if self._runs_on_trunk(failures):  # branches go on running the code from before the fix
                jobs &= timeline.trunk
            since = "since its issue closed"
        elif jobs != failures.positions:
            since = f"in the last {self.policy.disable.within_runs} trunk runs"
        else:
            since = self._in_window
        verdict = self._weighed(failures, failures.flakes_in(jobs), since)
        if closed_at > self.start:
            rates = Rates(timeline, closed_at).of(failures.history)
            verdict = replace(verdict, rates=rates, closed_at=closed_at)
        return self._doubted(verdict, failures, jobs) if verdict.status is Status.HEALTHY else verdict

    def of_flakes(self, test: TestId, flakes: Iterable[Flake]) -> Verdict:
        """The verdict that a test would get for these alone."""
        failures = self.failures_of[test]
        too_old = self._too_old(failures)
        return self._weighed(
            failures, [flake for flake in flakes if flake.position not in too_old], self._in_window
        )

    def of_disabled(self, issue: Issue, test: TestId) -> Verdict:
        recovery, history, memory = self.recovery(issue, test), self.history_under(test), issue.memory(test)
        flakes = [flake for failures in self.failures_under(test) for flake in failures.independent_flakes]
        flakes.sort(key=lambda flake: flake.position)
        hold = " The issue is on hold, so the bot leaves it as it is." if issue.held else ""
        elsewhere = self._regular - self.evidence.timeline.on(memory.platforms)
        breakages = find_breakages(history, elsewhere, self.evidence)
        return replace(
            self._described(test, history, flakes),
            status=Status.MUTED if issue.state is State.MUTED else Status.SKIPPED,
            reason=recovery.reason + hold,
            platforms=memory.platforms,
            needs=tuple(recovery.needs),
            notices=(*(breakage.notice for breakage in breakages), *recovery.notices.texts.values()),
            breakages=breakages,
            disabled_since=issue.spells(test)[-1].start if memory.platforms else None,
            owners=issue.owners_of(test),
            guard=issue.guard(test),
            issue=issue.number or None,
        )

    def auto_skips(self, flakes: Iterable[Flake], platforms: Sequence[str]) -> bool:
        """No retry saves a job from a test that takes it down. One blip may have been a real bug's crash."""
        crashes = [flake for flake in flakes if flake.on_trunk and flake.result.crashed]
        proved = len(crashes) > 1 or any(flake.proof is not Proof.BLIP for flake in crashes)
        return self.policy.disable.action == "auto" and proved and self.is_rerun_on(platforms)

    def is_rerun_on(self, platforms: Sequence[str]) -> bool:
        """Whether rerun-disabled jobs on trunk would go on running a test that is skipped on `platforms`."""
        timeline = self.evidence.timeline
        lately = timeline.started_since(self.now - self.policy.disable.window) & timeline.usable
        reruns = (lately & timeline.trunk & timeline.attributed) - timeline.regular
        return all(reruns.intersect(timeline.on([platform])) for platform in platforms)

    def _described(self, test: TestId, history: History, flakes: Sequence[Flake]) -> Verdict:
        """The facts, with no status yet."""
        last_failure, message = None, ""
        if failed := history.failed & self._regular:
            last_failure = self.evidence.timeline.jobs[failed.max()]
            message = history.results[failed.max()].message
        return Verdict(
            test,
            Status.HEALTHY,
            reason="",
            flakes=tuple(flakes),
            rates=self._rates.of(history),
            last_failure=last_failure,
            message=message,
        )

    def _weighed(self, failures: Failures, flakes: Sequence[Flake], since: str) -> Verdict:
        """Whether `flakes` make their test due. `since` says in words where they were looked for."""
        least, in_order = self.policy.disable.min_flakes, self.policy.platforms.in_order
        verdict = self._described(failures.test, failures.history, failures.independent(flakes))
        on_trunk = [flake for flake in flakes if flake.on_trunk]
        platforms = in_order(flake.platform for flake in on_trunk)
        found = f"{counted(verdict.score, 'flake')} {since}"

        if job := failures.broken_in:
            return self._broken(replace(verdict, platforms=platforms), failures.history, job)
        if not flakes:
            return replace(verdict, reason=self._no_flake(failures, since))
        if verdict.score < least:
            status, reason = Status.SUSPECT, f"{verdict.score} of {counted(least, 'flake')} {since}."
            if len(flakes) > 1 and any(flake.position in failures.outages for flake in verdict.flakes):
                reason += f" It failed with other tests, as in an outage, so {span(OUTAGE_LASTS)} count once."
        elif objection := self._objection(failures, verdict.flakes, flakes):
            status, reason = Status.SUSPECT, f"{found}, but {objection}."
        else:
            platforms = in_order(flake.platform for flake in on_trunk or flakes) or (EVERYWHERE,)
            status, reason = Status.DUE, f"{found}, on {where(platforms)}."
        return replace(verdict, status=status, reason=reason, platforms=platforms)

    def _broken(self, verdict: Verdict, history: History, job: Job) -> Verdict:
        breakages = find_breakages(history, self._regular, self.evidence)
        reason = f"Broken, so left on: its last {BROKEN_AFTER} trunk results in {job.name} failed."
        if breakages:
            reason += f" {breakages[0].extent}"
        notices = tuple(breakage.notice for breakage in breakages[1:])
        return replace(verdict, status=Status.BROKEN, reason=reason, breakages=breakages, notices=notices)

    def _doubted(self, verdict: Verdict, failures: Failures, jobs: BitMap) -> Verdict:
        """A test with no flake among its failures in `jobs` may still be far from healthy."""
        history, timeline = failures.history, self.evidence.timeline
        if not history.ran.intersect(self._regular):
            reason = f"No regular job has run it {self._in_window}, outages aside."
            if skips := len(history.skipped & self._regular):
                reason += f" It was skipped in {counted(skips, 'job')}."
            return replace(verdict, status=Status.UNTESTED, reason=reason)
        if len(jobs) >= _SUSPECT_COMEBACKS:
            came_back = (job for comebacks in failures.proofs.comebacks for job in comebacks if job in jobs)
            commits = {timeline.jobs[job].run.sha for job in came_back}
            if len(commits) >= _SUSPECT_COMEBACKS:
                reason = f"It failed and passed again {len(commits)} times, but nothing proves a flake."
                return replace(verdict, status=Status.SUSPECT, reason=f"{reason} Re-run a failure.")
        for among in (jobs & timeline.trunk, jobs - timeline.trunk):
            if job := unmended_failure(history, among, timeline):
                reason = f"It failed in {job.name} on {job.run.base}, and has not passed there since."
                return replace(verdict, status=Status.FAILING, reason=f"{verdict.reason} {reason}")
        return verdict

    def _objection(self, failures: Failures, independent: Sequence[Flake], flakes: Sequence[Flake]) -> str:
        """Why these flakes, though enough in number, do not make their test due."""
        rules = self.policy.disable
        on_trunk = [flake for flake in independent if flake.on_trunk]
        if not on_trunk:
            if self._runs_on_trunk(failures):
                return "none on trunk"
            # A run that is still unread may show that trunk does run it.
            if sum(flake.position in self.evidence.believed for flake in independent) <= rules.min_flakes:
                return f"none on trunk, which has not run it, so it takes {rules.min_flakes + 1} branches"
        elif rules.min_flakes > 1:
            if [flake.proof for flake in on_trunk] == [Proof.BLIP]:
                return "on trunk only one blip, which a revert gives too"
            if all(flake.is_weak for flake in on_trunk) and len(independent) < ENOUGH_COMEBACKS:
                return f"its blips may be mended breakages, so it takes {ENOUGH_COMEBACKS}"
        if rules.require_red and all(flake.result.passes for flake in flakes):
            return "none failed its job (disable.require_red)"
        return ""

    def _runs_on_trunk(self, failures: Failures) -> bool:
        return self._regular_on_trunk.intersect(failures.history.ran)

    def _too_old(self, failures: Failures) -> BitMap:
        return self._last_runs.too_old(failures.positions, failures.history.ran & self._regular_on_trunk)

    def _no_flake(self, failures: Failures, since: str) -> str:
        if not failures.positions:
            return f"No failure in a regular job {since}, outages aside."
        if doubt := failures.history.results[failures.positions.max()].doubt:
            cause = _DOUBTS[doubt]
        elif since != self._in_window:  # it may have had flakes before
            return f"No flake {since}."
        elif failures.positions <= self.evidence.failed_with_its_suite(failures.test):
            cause = "only along with an error of its whole suite"
        else:
            cause = "nothing shows that the same code can pass there"
        return f"Not known to be flaky: it failed in {counted(len(failures.positions), 'job')}, but {cause}."
