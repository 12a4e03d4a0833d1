from benchmarks.decisions.figures import CAUGHT, REMOVED, SOUND_DISABLED
from benchmarks.decisions.report import OURS, play
from benchmarks.decisions.world import Scenario


def test_a_small_world_is_repeatable_and_tells_the_rules_apart():
    scenario = Scenario(commits=10, flaky=1, together=0, sound=2, breakages=0.3, rate=0.2, days=16)
    scores = play(scenario, seeds=1)
    assert scores == play(scenario, seeds=1)
    assert REMOVED.of(scores[OURS]) > 70
    assert SOUND_DISABLED.of(scores[OURS]) == 0
    assert REMOVED.of(scores["PyTorch's"]) == 0  # it needs retries
    assert SOUND_DISABLED.of(scores["Codecov-like"]) > 50


def test_bugs_in_disabled_tests_fail_their_jobs_only_under_a_guard():
    scenario = Scenario(commits=10, flaky=1, together=0, sound=0, rate=0.1, days=16, bugs_in_flaky=True)
    scores = play(scenario, seeds=1)
    assert CAUGHT.of(scores[OURS]) > 90
    assert CAUGHT.of(scores["Trunk-like"]) == 0
