"""All that the bot says on a pull request: one text, for its comment and its check run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from flakewarden.issues.untrusted import code, link
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Conclusion, Job, RunStatus
from flakewarden.model.reruns import Rerun
from flakewarden.model.wording import counted
from flakewarden.pull_requests.blame import Blame, Failure, Group, Remark
from flakewarden.pull_requests.trials import Trial
from flakewarden.rules.job_flakes import JobFlake
from flakewarden_shared.proof import ENOUGH_LUCK, luck_needed, tries_to_prove

COMMENT_TAG = "<!-- flakewarden:pull-request -->"

# GitHub takes 65,535 bytes, and there are eight lists besides that of new failures.
_NEW_BYTES, _OTHER_BYTES, _RERUN_BYTES = 20_000, 6_000, 2_000
_MAX_ROWS = 50
_MAX_JOBS = _MAX_GROUPS = 3
_HEADINGS = {
    Group.NEW: "New here",
    Group.JOB_FLAKE: "Failed like a job flake",
    Group.NEW_FLAKE: "Muted, but flaked in a new way",
    Group.MUTED: "Muted, but failed every attempt",
    Group.TRUNK: "Also failing on trunk",
    Group.FLAKY: "Known flaky or disabled",
    Group.UNSTABLE: "In an unstable or disabled job",
}
_REMARKS = {
    Remark.NO_REPORT: "It failed, and has no test report, nor a log that shows tests.",
    Remark.CUT_REPORT: "It failed, and its report is cut or lost in part, so a failure may be missing.",
    Remark.NO_FAILED_TEST: "It failed, and no test in its report explains that.",
    Remark.STOPPED: "It was cancelled or timed out, so a failure may be missing.",
    Remark.OTHER_STEP: "Its step {step} failed, and no test explains that.",
    Remark.SKIPPED_STEP: "Its step {step} was skipped after the failure, so it may hide another.",
    Remark.SKIPPED_JOB: "It was skipped after a job failed, so it may hide another failure.",
    Remark.NO_FAILED_JOB: "This run did not succeed, and its jobs do not fully say why.",
    Remark.PSEUDO_TEST: "This is an error outside any one test.",
    Remark.BEING_FIXED: "This pull request turns it on ({issue}), so it has to pass.",
    Remark.OTHER_PLATFORM: "It is disabled ({issue}), but not on this platform.",
    Remark.OTHER_ERROR: "It {trunk} too, but with another error.",
    Remark.GUARDED: "It is muted ({issue}), but its flakes do not fail like this.",
    Remark.RETRIED: (
        "It passed on a retry, but its flakes ({issue}) do not fail like this. "
        "This change may have a bug that shows only now and then."
    ),
    Remark.SUSPECT: "It has flaked on trunk, but that does not explain this failure.",
}


def title(blame: Blame) -> str:
    if new := blame.under(Group.NEW):
        count = counted(len(_merged(new)), "new failure") + (" so far" if blame.pending else "")
        is_cut = any(failure.remark is Remark.CUT_REPORT for failure in new)
        return f"At least {count}" if is_cut else count
    if to_rerun := blame.under(Group.JOB_FLAKE):
        return f"No new failure, but {counted(len(to_rerun), 'job')} to re-run"
    if new_flakes := blame.under(Group.NEW_FLAKE):
        return f"{counted(len(_merged(new_flakes)), 'test')} flaked in a new way"
    if blame.pending:
        return "No new failure so far"
    has_failed = blame.failures or blame.reruns or any(trial.failed for trial in blame.trials)
    return "No new failure" if has_failed else "Nothing failed"


def summary(blame: Blame) -> str:
    parts = [f"**{title(blame)}** on {code(blame.sha[:8])}."]
    if blame.pending:
        parts[0] += " Some workflows have not ended."
    for group, heading in _HEADINGS.items():
        if rows := _merged(blame.under(group)):
            room = _NEW_BYTES if group is Group.NEW else _OTHER_BYTES
            parts.append(_section(heading, map(_row, rows), len(rows), room))
    if trials := sorted(blame.trials, key=lambda trial: not trial.failed):
        lines = (_trial(trial, pending=blame.pending) for trial in trials)
        parts.append(_section("Turned on by this pull request", lines, len(trials), _OTHER_BYTES))
        parts += islice(_groups(trials), _MAX_GROUPS)
    if blame.reruns:
        lines = (_rerun(status, rerun) for status, rerun in blame.reruns)
        parts.append(_section("Re-run by flakewarden", lines, len(blame.reruns), _RERUN_BYTES))
    return "\n\n".join(parts)


def comment(blame: Blame) -> str:
    return f"{summary(blame)}\n\n{COMMENT_TAG}"


def _merged(failures: Sequence[Failure]) -> list[list[Failure]]:
    """One row for a test, with the jobs where it failed. Whole jobs come first, so that no cut hides one."""
    rows = defaultdict(list)
    for failure in sorted(failures, key=lambda failure: failure.test or ()):
        number = failure.issue and failure.issue.number
        rows[failure.test or failure.where, failure.remark, number].append(failure)
    return list(rows.values())


def _section(heading: str, rows: Iterator[str], count: int, room: int) -> str:
    shown: list[str] = []
    for row in rows:
        room -= len(row.encode()) + 1
        if room < 0 or len(shown) == _MAX_ROWS:
            break
        shown.append(row)
    more = [f"- and {count - len(shown):,} more"] if count > len(shown) else []
    return "\n".join([f"### {heading} ({count:,})", "", *shown, *more])


def _row(alike: Sequence[Failure]) -> str:
    failure, places = alike[0], [failure.where for failure in alike]
    where = ", ".join(map(_place, places[:_MAX_JOBS]))
    where += f" and {len(places) - _MAX_JOBS:,} more" if places[_MAX_JOBS:] else ""
    row = f"- {code(str(failure.test), 200)} in {where}" if failure.test else f"- {where}"
    issue = _issue(failure.issue) if failure.issue else ""
    trunk = link("fails on trunk", failure.on_trunk.url) if failure.on_trunk else ""
    if failure.job_flake:
        row += f". {_job_flake(failure.job_flake)}"
    elif failure.remark:
        row += f". {_REMARKS[failure.remark].format(issue=issue, trunk=trunk, step=code(failure.step, 150))}"
    elif notes := ", ".join(filter(None, (issue, trunk))):
        row += f": {notes}"
    if failure.message and failure.group in (Group.NEW, Group.NEW_FLAKE, Group.MUTED):
        row += f"\n  - {code(failure.message, 200)}"
    return row + _trunk_record(alike)


def _trunk_record(alike: Sequence[Failure]) -> str:
    """In the job where it is worst. One job alone is no history."""
    records = {failure.where: failure.trunk_record for failure in alike}
    telling = {job: record for job, record in records.items() if record and record.ran > 1}
    if not telling:
        return ""
    job = max(telling, key=lambda job: telling[job].failed)
    record = telling[job]
    there = f"of {_place(job)}" if alike[1:] else "there"
    return f"\n  - It failed {record.failed} of the last {record.ran} trunk jobs {there}."


def _job_flake(flake: JobFlake) -> str:
    step = f"The step {code(flake.step, 150)}" if flake.step else "A job"
    proof = link("passed when re-run", flake.proofs[-1].passed.url)
    text = f"{step} has failed this way {counted(len(flake.proofs), 'time')} and then {proof}."
    return f"{text} Tests may not have run, so re-run it.\n  - {code(flake.error, 200)}"


def _rerun(status: RunStatus, rerun: Rerun) -> str:
    if status.finished < 2:
        outcome = "are running again"
    elif status.attempt == 2 and status.conclusion is Conclusion.SUCCESS:
        outcome = "passed when re-run"
    else:
        outcome = "were re-run once, which did not turn it green"
    reason = f"\n  - {code(rerun.reason, 200)}" if rerun.reason else ""
    return f"- {_place(status)}: its failed jobs {outcome}.{reason}"


def _trial(trial: Trial, *, pending: bool) -> str:
    if trial.failed:
        result = f"**failed** in {trial.failed:,} of {counted(trial.failed + trial.passed, 'job')}"
    elif trial.passed:
        times = f" {trial.passes:,} times" if trial.passes > trial.passed else ""
        result = f"passed{times} in {counted(trial.passed, 'job')}. {_strength(trial)}"
    elif pending:
        result = "no result yet"
    else:
        result = "**nothing was proved**. Where it is disabled, it was skipped or is not known to have run."
    return f"- {code(str(trial.test), 200)} ({_issue(trial.issue)}): {result}"


def _strength(trial: Trial) -> str:
    """How much its passes show."""
    if trial.tries_are_independent:
        return _odds(trial.passes, trial.fails_one_in, unit="try", proof="passes")
    odds = _odds(trial.telling_jobs, trial.fails_one_in, unit="job", proof="jobs")
    if trial.passes == trial.telling_jobs:
        return odds
    return f"Its flake may depend on a job's order, seed or machine, so each job counts once. {odds}"


def _odds(passes: int, fails_one_in: int, *, unit: str, proof: str) -> str:
    if not fails_one_in:
        ruled_out = _rarest_ruled_out(passes)
        shown = (
            f"rules out only a flake of 1 {unit} in {ruled_out} or worse" if ruled_out else "proves little"
        )
        return f"Its rate of failure there is not known, so that {shown}."
    luck = luck_needed(passes, fails_one_in)
    before = f"It used to fail about 1 {unit} in {fails_one_in:,}"
    if luck <= ENOUGH_LUCK:
        return f"{before}, so the chance of that with no fix is under {ENOUGH_LUCK:.0%}."
    chance = f"the chance of that with no fix is {min(luck, 0.99):.0%}"
    needed = tries_to_prove(fails_one_in)
    return f"**That is no proof yet.** {before}, so {chance}. Proof takes {needed:,} {proof}."


def _rarest_ruled_out(passes: int) -> int:
    one_in = int(1 / (1 - ENOUGH_LUCK ** (1 / passes)))
    return one_in if one_in > 1 else 0


def _groups(trials: Sequence[Trial]) -> Iterator[str]:
    """What merging does to the other tests of a group."""
    for issue in {trial.issue.number: trial.issue for trial in trials if trial.issue.group}.values():
        own = [trial for trial in trials if trial.issue is issue]
        if others := len(issue.entries) - len(own):
            yield f"After the merge, {_issue(issue)} is reopened for its {counted(others, 'other test')}."
        elif own[1:] and any(trial.failed for trial in own):
            yield (
                f"Merging turns on every test of {_issue(issue)}. To fix only some, name them in the title "
                "or beside the issue's number, and push again. The others then stay disabled."
            )


def _place(where: Job | RunStatus) -> str:
    workflow = where.run.workflow_name or where.run.workflow
    return link(code(f"{workflow} / {where.name}" if isinstance(where, Job) else workflow, 150), where.url)


def _issue(issue: Issue) -> str:
    return link(f"#{issue.number}", issue.url)
