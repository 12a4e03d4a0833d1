import random
from dataclasses import replace
from datetime import timedelta
from itertools import repeat

from flakewarden.collect.read_loop import pull
from flakewarden.quarantine import queries
from flakewarden.quarantine.deciding import decide_all
from flakewarden.rules.verdicts import Status
from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, SUITE, WINDOWS, job, push

NAMES = ["test_p[1]", "test_p[2]", *(f"test_{letter}" for letter in "abcde")]
POLICY = """
recover = { min_passes = 4, min_jobs = 1, min_streak = 2, quiet = "1h" }
disable = { group_at = 2, max_issues_per_day = 1 }
"""


def about(name, decision):
    changes = [it for action in decision.actions for it in action.changes if it.test and it.test.name == name]
    return [it for it in decision.verdicts if it.test.name == name], changes


def test_why_reads_only_what_bears_on_a_test_and_still_agrees_with_a_sync(bot, github, repo):
    rng, seen = random.Random(0), set()
    bot.policy(POLICY)
    repo.open_issue(f"DISABLED test_p ({SUITE})", "Platforms: windows")
    for step in range(6):
        # They mend one after another, so the members of a group are not ready together.
        flaky = NAMES[step * 2 - 2 :] if step else NAMES[2:5]
        for _ in range(3):
            tests = {name: rng.choice([RETRIED] * 6 + [FAIL]) if name in flaky else PASS for name in NAMES}
            repeats = {name: FAIL if name in flaky else PASS * 4 for name in NAMES}
            sound = dict.fromkeys(NAMES, PASS)
            push(github, repo, job(LINUX, tests), job(WINDOWS, sound), job(RERUN_LINUX, repeats))
        github.advance(timedelta(hours=13))
        with bot.warden() as warden, queries.look_at(warden, "acme/widgets") as (ours, known):
            pull(ours, ours.remote.actions)
            ours = replace(ours, clock=repeat(ours.clock()).__next__)
            whole = decide_all(ours, known.issues)
            for verdict in whole.verdicts:
                name = verdict.test.name
                assert about(name, queries.why(ours, known.issues, name)) == about(name, whole)
                seen.add(verdict.status)
        bot.sync()
    assert seen >= {Status.DUE, Status.SKIPPED, Status.MUTED}
    assert any("MULTIPLE" in issue.title for issue in repo.issues.values())
