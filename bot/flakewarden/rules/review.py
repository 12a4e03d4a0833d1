"""Verdicts on single tests. What follows from them is decided elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby, islice

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Issue, State
from flakewarden.model.jobs import Origin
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
from flakewarden.rules.window import window_length, window_start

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
        self._recoveries: dict[TestId, Recovery] = {}
        self._starts: dict[str, datetime] = {}
        self._last_runs: dict[bytes, BitMap] = {}

    def covered_by(self, listed: TestId) -> list[TestId]:
        covered = self._covered.get(self._targets.get(listed, listed))
        return sorted(covered or {listed} & self.failures_of.keys())

    def recovery(self, issue: Issue, test: TestId) -> Recovery:
        memory, flakes = issue.memory(test), self.flakes_of(test)
        memory = replace(memory, flaked_in=flaked_jobs(memory.flaked_in, flakes, self.evidence.timeline))
        if test not in self._recoveries or self._recoveries[test].memory != memory:
            start = self.now - self.policy.disable.window
            record = TrackRecord(memory, self._history(test), flakes, self.evidence, start)
            self._recoveries[test] = Recovery(record, self.policy, self.now)
        return self._recoveries[test]

    def flakes_of(self, listed: TestId) -> list[Flake]:
        """The latest, of all the tests that a name covers."""
        return [flake for test in self.covered_by(listed) for flake in self.failures_of[test].flakes]

    def of_enabled(self, test: TestId, closed_at: datetime = LONG_AGO) -> Verdict:
        """The verdict on a test that runs, and whose issue, if it had one, closed at `closed_at`."""
        failures, timeline = self.failures_of[test], self.evidence.timeline
        jobs, since = failures.positions - self._stale(failures), ""
        if closed_at != LONG_AGO:
            jobs &= timeline.started_since(closed_at)
            since = "since its issue closed"
            if self._runs_on_trunk(failures):  # branches go on running the code from before the fix
                jobs &= timeline.trunk
        verdict = self.weigh(test, failures.flakes_in(jobs), since)
        if closed_at > self.start:
            rates = Rates(timeline, closed_at).of(failures.history)
            verdict = replace(verdict, rates=rates, closed_at=closed_at)
        return self._doubted(verdict, failures, jobs) if verdict.status is Status.HEALTHY else verdict

    def weigh(self, test: TestId, flakes: Sequence[Flake], since: str = "") -> Verdict:
        """Whether `flakes`, all of `test`, make it due."""
        failures, rules = self.failures_of[test], self.policy.disable
        if stale := self._stale(failures):
            flakes = [flake for flake in flakes if flake.position not in stale]
            since = since or f"in the last {rules.within_runs} trunk runs"
        all_failures_count = not since
        since = since or f"in the last {span(self.window_length)}"
        verdict = self._described(test, failures.history, failures.count(flakes))
        named = self.policy.platforms.in_order(flake.platform for flake in flakes if flake.on_trunk)

        if job := failures.broken_in:
            status, breakages = Status.BROKEN, find_breakages(failures.history, self._regular, self.evidence)
            reason = f"Broken, so left on: its last {BROKEN_AFTER} trunk results in {job.name} failed."
            reason = " ".join([reason, *(breakage.extent for breakage in breakages[:1])])
            verdict = replace(verdict, breakages=breakages, notices=tuple(it.notice for it in breakages[1:]))
        elif not flakes:
            status, reason = Status.HEALTHY, self._no_flake(failures, since, explain=all_failures_count)
        elif verdict.score < rules.min_flakes:
            status = Status.SUSPECT
            reason = f"{verdict.score} of {counted(rules.min_flakes, 'flake')} {since}."
            if len(flakes) > 1 and any(flake.position in failures.outages for flake in verdict.flakes):
                reason += f" It failed with other tests, as in an outage, so {span(OUTAGE_LASTS)} count once."
        elif objection := self._objection(failures, verdict.flakes, flakes):
            status, reason = Status.SUSPECT, f"{counted(verdict.score, 'flake')} {since}, but {objection}."
        else:
            if not any(flake.on_trunk for flake in flakes):
                named = self.policy.platforms.in_order(flake.platform for flake in flakes)
            platforms = named or (EVERYWHERE,)
            reason = f"{counted(verdict.score, 'flake')} {since}, on {where(platforms)}."
            return replace(verdict, status=Status.DUE, reason=reason, platforms=platforms)
        return replace(verdict, status=status, reason=reason, platforms=named)

    def of_disabled(self, issue: Issue, test: TestId, recovery: Recovery) -> Verdict:
        covered = [self.failures_of[each] for each in self.covered_by(test)]
        flakes = [flake for failures in covered for flake in failures.count(failures.flakes)]
        flakes.sort(key=lambda flake: flake.position)
        hold = " The issue is on hold, so the bot leaves it as it is." if issue.held else ""
        history, memory = self._history(test), issue.memory(test)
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

    def _history(self, listed: TestId) -> History:
        return History.of_all([self.failures_of[test].history for test in self.covered_by(listed)])

    def _described(self, test: TestId, history: History, flakes: Sequence[Flake]) -> Verdict:
        timeline = self.evidence.timeline
        failed = history.failed & self._regular
        verdict = Verdict(test, Status.HEALTHY, "", flakes=tuple(flakes), rates=self._rates.of(history))
        if not failed:
            return verdict
        message = (flakes[-1].result.message if flakes else "") or history.results[failed.max()].message
        return replace(verdict, last_failure=timeline.jobs[failed.max()], message=message)

    def _doubted(self, verdict: Verdict, failures: Failures, jobs: BitMap) -> Verdict:
        """A test with no flake among its failures in `jobs` may still be far from healthy."""
        history, timeline = failures.history, self.evidence.timeline
        if not history.ran.intersect(self._regular):
            reason = f"No regular job has run it in the last {span(self.window_length)}, outages aside."
            if skips := len(history.skipped & self._regular):
                reason += f" It was skipped in {counted(skips, 'job')}."
            return replace(verdict, status=Status.UNTESTED, reason=reason)
        if len(jobs) >= _SUSPECT_COMEBACKS:
            failed = (job for comebacks in failures.proofs.comebacks for job in comebacks if job in jobs)
            if (times := len({timeline.jobs[job].run.sha for job in failed})) >= _SUSPECT_COMEBACKS:
                reason = f"It failed and passed again {times} times, but nothing proves a flake."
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

    def _stale(self, failures: Failures) -> BitMap:
        """Its failures from before the last `disable.within_runs` trunk runs of their own job."""
        timeline, stale, rest = self.evidence.timeline, BitMap(), failures.positions
        ran = failures.history.ran & self._regular_on_trunk
        for position in rest if timeline.unopened else ():
            job = timeline.jobs[position]
            if not job.has_report and job.run.created_at < self._start_of_last_runs(job.run.workflow):
                stale.add(position)
        while rest and len(ran) >= self.policy.disable.within_runs:
            lane = timeline.in_lane(rest.min())
            stale |= (rest & lane) - self._since_last_runs(ran & lane)
            rest, ran = rest - lane, ran - lane
        return stale

    def _start_of_last_runs(self, workflow: str) -> datetime:
        """For jobs that are read by log. Few of their runs are opened, so the workflow's are counted."""
        if workflow not in self._starts:
            runs = (run for run in self.evidence.timeline.runs() if run.workflow == workflow)
            on_trunk = (run for run in runs if run.origin(self.policy.jobs) is not Origin.BRANCH)
            oldest = next(islice(on_trunk, self.policy.disable.within_runs - 1, None), None)
            self._starts[workflow] = oldest.created_at if oldest else LONG_AGO
        return self._starts[workflow]

    def _since_last_runs(self, jobs: BitMap) -> BitMap:
        timeline, limit = self.evidence.timeline, self.policy.disable.within_runs
        # Most tests ran in the very same jobs.
        if (key := jobs.serialize()) not in self._last_runs:
            runs = groupby(timeline.jobs[position].run for position in timeline.run_order.newest_first(jobs))
            oldest = next((run for run, _ in islice(runs, limit - 1, None)), None)
            self._last_runs[key] = timeline.started_since(oldest.created_at) if oldest else self.window
        return self._last_runs[key]

    def _no_flake(self, failures: Failures, since: str, *, explain: bool) -> str:
        if not failures.positions:
            return f"No failure in a regular job {since}, outages aside."
        doubt = failures.history.results[failures.positions.max()].doubt
        if not explain and not doubt:
            return f"No flake {since}."
        cause = _DOUBTS[doubt] if doubt else "nothing shows that the same code can pass there"
        if not doubt and failures.positions <= self.evidence.failed_with_its_suite(failures.test):
            cause = "only along with an error of its whole suite"
        return f"Not known to be flaky: it failed in {counted(len(failures.positions), 'job')}, but {cause}."
