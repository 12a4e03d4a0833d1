"""What recent jobs show of how CI is set up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from flakewarden.collect.pulled import Pulled
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Conclusion, Job, RunStatus, find_gaps, reporting_jobs
from flakewarden.model.policy import Policy
from flakewarden.model.results import Outcome
from flakewarden.model.wording import counted, span
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.timeline import Timeline
from flakewarden.setup.doctor import disabled
from flakewarden.setup.doctor.findings import Finding, Level, some
from flakewarden.setup.doctor.sample import Sample
from flakewarden.setup.scaffold import SYNC_WORKFLOW

_MOST_ARTIFACTS = 5


def check(sample: Sample, policy: Policy, issues: Sequence[Issue]) -> Iterator[Finding]:
    timeline = sample.recent.timeline
    # Only the last report of each job, so that what has been mended is no longer named.
    reporting = [(position, job) for position, job in enumerate(timeline.jobs) if job.has_report]
    latest = list({(job.run.workflow, job.name): position for position, job in reporting}.values())
    yield from _workflow(sample.last_sync)
    yield _reports(sample, policy)
    yield from _logs(timeline)
    yield from _reruns(timeline)
    yield from _artifacts(sample.pulled)
    if latest:
        yield _uploads(sample)
        yield from list(_platforms(timeline, latest, policy)) or [_all_have_platforms(timeline, latest)]
        yield _retries(sample)
        yield from disabled.check(sample.recent, policy, issues)


def _workflow(last_sync: RunStatus | None) -> Iterator[Finding]:
    if last_sync and last_sync.conclusion is not Conclusion.SUCCESS:
        text = f"The last sync by {SYNC_WORKFLOW} failed."
        yield Finding("workflow", Level.WARNING, text, "Its log says why.", last_sync.url)


def _reports(sample: Sample, policy: Policy) -> Finding:
    """Of regular jobs: no other shows a flake."""
    timeline, stored = sample.recent.timeline, sample.stored.timeline
    regular = [timeline.jobs[position] for position in timeline.regular]
    if not any(job.reading for job in regular):
        return _no_reports(sample.pulled, policy)
    if not any(known.usable & known.trunk & known.regular for known in (timeline, stored)):
        return Finding(
            "reports",
            Level.WARNING,
            "No recent report is from trunk, nor any log, and no test is disabled without a flake there.",
            "Run the tests on pushes to trunk too, or name your trunk in jobs.trunk.",
        )
    if not (reported := [job for job in regular if job.has_report]):
        return Finding("reports", Level.OK, "No job uploads one, and none has to: logs are read instead.")
    runs = counted(len({job.run.id for job in reported}), "recent run")
    return Finding("reports", Level.OK, f"Reports came from {counted(len(reported), 'job')} in {runs}.")


def _logs(timeline: Timeline) -> Iterator[Finding]:
    reporting = reporting_jobs(timeline.jobs)
    logged = [job for job in timeline.jobs if job.reading and job.reading.from_log]
    if names := {job.name for job in logged if (job.run.workflow, job.name) not in reporting}:
        yield Finding(
            "logs",
            Level.OK,
            f"Read by log: {some(names)}. A JUnit report would add every pass and skip by name, whole "
            "errors, and the retries of green jobs, so that flakes are found without a red job.",
        )


def _no_reports(pulled: Pulled, policy: Policy) -> Finding:
    if not pulled.runs and not pulled.warnings:
        text = (
            f"No run has finished in the last {span(policy.reach)}, apart from any that a stranger started."
        )
        return Finding("reports", Level.PROBLEM, text, "Push a commit, and look again when CI has ended.")
    cure = 'Have each test job upload JUnit XML in an artifact named "junit-${{ job.check_run_id }}".'
    if pulled.ignored_artifacts:
        cure += f" Or, if {some(pulled.ignored_artifacts)} may hold reports, name that in jobs.artifacts."
    if not policy.jobs.logs:
        cure += " Or take `logs = false` out of [jobs], so that logs are read."
    or_log = ", or the log of a known runner" if policy.jobs.logs else ""
    runs = counted(pulled.runs, "recent run")
    text = f"No regular job gave a test report that could be used{or_log}, in {runs}."
    return Finding("reports", Level.PROBLEM, text, cure)


def _reruns(timeline: Timeline) -> Iterator[Finding]:
    """No one watches a rerun-disabled job, so one that cannot install or collect its tests stays so."""
    last = {
        (job.run.workflow, job.name): job
        for job, lane in zip(timeline.jobs, timeline.lanes, strict=True)
        if lane.rerun_disabled and job.conclusion is not Conclusion.CANCELLED
    }
    failed = (job for job in last.values() if job.conclusion is Conclusion.FAILURE)
    if stuck := [job for job in failed if not job.reading or job.reading.ran == job.reading.failed]:
        yield Finding(
            "reruns",
            Level.WARNING,
            f"Skipped tests cannot recover through {_names(stuck)}, which last failed with no test green.",
            "See its log. It must install and collect the tests as your test job does.",
            stuck[0].url,
        )


def _artifacts(pulled: Pulled) -> Iterator[Finding]:
    """These are a sync's own warnings, which hold their cure."""
    commonest = sorted(pulled.warnings.items(), key=lambda item: -len(item[1]))
    for text, urls in commonest[:_MOST_ARTIFACTS]:
        yield Finding("artifacts", Level.WARNING, text, url=urls[0])
    if more := len(commonest[_MOST_ARTIFACTS:]):
        yield Finding("artifacts", Level.WARNING, f"And {more:,} more.", "Mend those above, and look again.")
    if pulled.reports and not commonest:
        yield Finding("artifacts", Level.OK, "It is clear which job wrote each one that holds reports.")


def _uploads(sample: Sample) -> Finding:
    by_name: defaultdict[tuple[str, str], dict[tuple[int, int, str], Job]] = defaultdict(dict)
    for job in (*sample.stored.timeline.jobs, *sample.recent.timeline.jobs):
        same, key = by_name[job.run.workflow, job.name], (job.run.id, job.attempt, job.key)
        if job.attributed and (job.reading or key not in same):
            same[key] = job
    shown, silent = False, list[Job]()
    for same in by_name.values():
        failed = [job for job in same.values() if job.conclusion is Conclusion.FAILURE]
        if any(job.has_report for job in failed):
            shown = True
        else:
            gaps = find_gaps(failed, reporting_jobs(same.values()))
            # "Re-run all jobs" erases an attempt's artifacts, so only last attempts tell.
            silent += [job for job in gaps if (job.run.id, job.attempt + 1, job.key) not in same]
    if not silent and shown:
        return Finding("uploads", Level.OK, "Failed jobs upload their reports too.")
    if not silent:
        return Finding("uploads", Level.OK, "No failed job shows yet whether it uploads.")
    return Finding(
        "uploads",
        # Once, a job may simply have failed before its tests.
        Level.PROBLEM if len(silent) > 1 else Level.WARNING,
        f"Reports from {_names(silent)} came only on success: "
        f"none from {counted(len(silent), 'failed job')}. The failures stay unseen.",
        "Add `if: ${{ !cancelled() }}` to the step that uploads them.",
        silent[-1].url,
    )


def _names(jobs: list[Job]) -> str:
    return some(job.name for job in jobs)


def _platforms(timeline: Timeline, latest: list[int], policy: Policy) -> Iterator[Finding]:
    nowhere: list[Job] = []
    unknown, untold = defaultdict[str, list[Job]](list), defaultdict[str, list[Job]](list)
    for position in latest:
        job, lane = timeline.jobs[position], timeline.lanes[position]
        said = [word.lower() for word in job.reading.platforms] if job.reading else []
        for word in (word for word in said if not policy.platforms.named(word)):
            unknown[word].append(job)
        if not lane.platforms:
            nowhere.append(job)
        elif said and lane.platform not in said:
            untold[lane.platform].append(job)

    if nowhere:
        text = f"No platform matches {_names(nowhere)}, so a flake there disables everywhere."
        cure = "Put the system in the job's name, or add a [[platforms]] rule that matches it."
        yield Finding("platforms", Level.WARNING, text, cure, nowhere[0].url)
    for word, jobs in unknown.items():
        text = (
            f'Reports from {_names(jobs)} name the platform "{word}", for which the policy '
            "has no rule. A flake there is disabled more widely than it need be."
        )
        cure = f'Add [[platforms]] with name = "{word}" to the policy, or mend the spelling in the job.'
        yield Finding("platforms", Level.WARNING, text, cure, jobs[0].url)
    for platform, jobs in untold.items():
        text = (
            f"A flake in {_names(jobs)} is disabled on {platform}, but the plugin there "
            "does not know that it is on it, and would ignore the entry."
        )
        cure = f"Set FLAKEWARDEN_PLATFORM to {platform} in the job."
        yield Finding("platforms", Level.PROBLEM, text, cure, jobs[0].url)


def _all_have_platforms(timeline: Timeline, latest: list[int]) -> Finding:
    names = ", ".join(sorted({timeline.lanes[position].platform for position in latest}))
    return Finding("platforms", Level.OK, f"Every job with a report has one: {names}.")


def _retries(sample: Sample) -> Finding:
    if _shows_a_retry(sample.recent) or _shows_a_retry(sample.stored):
        return Finding("retries", Level.OK, "They show in the reports.")
    return Finding(
        "retries",
        Level.WARNING,
        "No report shows one. Either no test has needed one, or the runner makes none or hides them. "
        "Without them, flakes are found later, from re-runs and neighbouring commits.",
        "For pytest, use the plugin with pytest-rerunfailures. For other runners, see docs/runners.md.",
    )


def _shows_a_retry(evidence: Evidence) -> bool:
    return any(
        result.outcome is Outcome.FLAKY and position in evidence.timeline.regular
        for history in evidence.histories.values()
        for position, result in history.results.items()
    )
