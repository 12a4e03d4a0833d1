"""Readers of what the bot asked GitHub to re-run."""


def requests_to_rerun(github):
    return [request for request in github.writes if request.path.endswith("/rerun-failed-jobs")]


def was_rerun(run):
    return any(attempt.asked_by for attempt in run.attempts)


def why_not(synced, run):
    assert not was_rerun(run)
    return next(left["reason"] for left in synced["not_rerun"] if left["run_id"] == run.id)
