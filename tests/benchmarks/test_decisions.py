from benchmarks.decisions import figures
from benchmarks.decisions.cases import Case
from benchmarks.decisions.figures import Score
from benchmarks.decisions.report import OURS, Plan, play
from benchmarks.decisions.simulation import Record
from benchmarks.decisions.world import DAY, Scenario, World
from flakewarden.model.issues import State

ONE_FLAKE = {"commits": 10, "flaky": 1, "together": 0, "days": 16, "lasting": True, "people_rerun": False}


def scores(*, bot_reruns=True, **scenario):
    return play(Case("", Scenario(**ONE_FLAKE | scenario), 1, bot_reruns, with_peers=True), Plan())


def test_a_world_is_repeatable():
    first, second = (scores(sound=2, breakages=1, rate=0.5, retries=True, days=3) for _ in range(2))
    assert first == second
    assert first[OURS][0].days_disabled


def test_every_rule_finds_the_flake_of_a_small_world():
    played = scores(sound=2, breakages=0.3, rate=0.5, retries=True)
    assert {bot: figures.FLAKY_DISABLED.of(own) for bot, own in played.items()} == {
        OURS: 100,
        "Trunk-like": 100,
        "PyTorch's": 100,
    }
    assert figures.REMOVED.of(played[OURS]) > 70


def test_the_bots_reruns_cost_jobs_and_remove_red_ones():
    on, off = (scores(sound=1, breakages=0, rate=0.05, bot_reruns=reruns)[OURS] for reruns in (True, False))
    assert figures.EXTRA_JOBS.of(on) > figures.EXTRA_JOBS.of(off) == 0
    assert figures.REMOVED.of(on) > figures.REMOVED.of(off)


def test_bugs_in_disabled_tests_still_fail_their_jobs():
    assert figures.CAUGHT.of(scores(sound=0, rate=0.1, bugs_in_flaky=True)[OURS]) > 90


def test_a_score_counts_days_disabled_and_closes_that_come_back():
    world = World(Scenario(commits=1, flaky=0, together=0, sound=2, breakages=0, days=60), seed=0)
    record = Record()
    states = [(1, State.SKIPPED), (2, State.MUTED), (4, State.CLOSED), (10, State.MUTED), (20, State.CLOSED)]
    record.changes[world.sound[0]] = [(day * DAY, state) for day, state in [*states, (55, State.MUTED)]]
    score = Score.of(record, world)
    assert score.days_disabled == score.sound_days_disabled == 3 + 10 + 5
    assert (score.back, score.openings, score.sound_disabled) == ((1, 2), (3, 1), (1, 2))
