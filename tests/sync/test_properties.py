"""What holds for any history."""

import random
from datetime import timedelta

import pytest

from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, SKIP, TITLE, WINDOWS, job, junit, push, rerun

QUICK = 'recover = { min_passes = 4, min_jobs = 1, min_streak = 2, quiet = "1h" }'
NAMES = ["test_slice", "test_p[1]", "test_p[2]", *(f"test_{letter}" for letter in "abcd")]


def outcomes(rng):
    return {name: rng.choices([PASS, FAIL, RETRIED, SKIP], [10, 2, 2, 1])[0] for name in NAMES}


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_reports_changes_no_decision_and_nor_does_sending_them_twice(bot, github, seed):
    rng, uploads = random.Random(seed), []
    for commit in range(8):
        for name, attempt in rng.sample([(LINUX, 1), (LINUX, 2), (WINDOWS, 1), (LINUX, 1)], 3):
            path = bot.folder / f"{len(uploads)}.xml"
            path.write_text(junit(outcomes(rng)))
            at = github.now() - timedelta(hours=20 - commit, minutes=rng.choice([0, 0, 90]) - attempt)
            options = {
                "job": name,
                "sha": f"sha{commit}",
                "run": commit,
                "attempt": attempt,
                "at": at.isoformat(),
            }
            uploads.append([path, *(f"--{key}={value}" for key, value in options.items())])

    decisions = []
    for order in (uploads, rng.sample(uploads + uploads[:6], len(uploads) + 6)):
        bot.lose_database()
        for upload in order:
            bot("ingest", *upload)
        decisions.append((bot("flaky", "--json").json, bot.sync("--dry-run")["actions"]))
    assert decisions[0][0]["tests"]
    assert decisions[0] == decisions[1]


@pytest.mark.parametrize("seed", range(2))
def test_a_second_sync_writes_nothing(bot, github, repo, seed):
    rng = random.Random(seed)
    bot.policy(f"{QUICK}\ndisable.group_at = {2 + seed % 3 * 2}")
    repo.open_issue(TITLE, rng.choice(["", "Platforms: linux", "Platforms: linxu"]))
    edits = [
        lambda issue: issue.close(),
        lambda issue: issue.reopen(),
        lambda issue: issue.edit(labels=rng.choice([[], ["muted"]])),
        lambda issue: issue.edit(body=(issue.body or "").replace("linux", "mac", 1)),
        lambda issue: issue.edit(body="Rewritten."),
    ]
    writes = 0
    for step in range(8):
        for _ in range(3):
            tests = outcomes(rng) if step < 5 else dict.fromkeys(NAMES, PASS)
            run = push(
                github,
                repo,
                job(LINUX, tests),
                job(WINDOWS, dict.fromkeys(NAMES, PASS) | {"test_a": tests["test_b"]}),
            )
        rerun(github, run, job(LINUX, dict.fromkeys(NAMES, PASS)))
        if seed % 2:
            push(github, repo, job(RERUN_LINUX, dict.fromkeys(NAMES, PASS * 4)))
        rng.choice(edits)(rng.choice(list(repo.issues.values())))
        github.advance(timedelta(hours=rng.choice([1, 30])))
        bot.sync()
        writes += len(github.writes)
        github.requests.clear()
        assert bot.sync()["actions"] == []
        assert not github.writes
    assert writes > 8
