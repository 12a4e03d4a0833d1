import pytest

from flakewarden.errors import ConfigError
from flakewarden.model import patterns
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import REPOSITORY_POLICY, override_policy, parse_policy
from tests.ci import RETRIED, flake, job, push

ENDLESS = "(a|aa|aaa)+$"
NAME = "a" * 80 + "!"


@pytest.fixture(autouse=True)
def _little_time(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)


@pytest.mark.parametrize(
    ("setting", "use"),
    [
        ('jobs.shard = "{}"', lambda policy: policy.jobs.shard.sub("", NAME)),
        ('jobs.rerun_disabled = "{}"', lambda policy: policy.jobs.is_rerun_disabled(NAME)),
        ('tests.name_suffix = "{}"', lambda policy: policy.tests.matching.spellings(NAME)),
        ('[[platforms]]\nname = "odd"\nmatch = "{}"', lambda policy: policy.platforms.of_job(NAME)),
    ],
)
def test_a_pattern_that_backtracks_without_end_is_stopped_and_named(setting, use):
    with pytest.raises(ConfigError, match="takes too long") as error:
        use(parse_policy(setting.format(ENDLESS).encode(), "policy"))
    assert ENDLESS in str(error.value)


def test_a_pattern_that_is_a_little_slow_on_every_name_is_stopped_too():
    pattern = patterns.TimedPattern(ENDLESS)
    with pytest.raises(ConfigError, match="takes too long"):
        any(pattern.found_in(NAME[-14:]) for _ in range(10_000))


@pytest.mark.parametrize("pattern", ["(x|a{1000}){1000}", "(" * 30 + "a" + ")+" * 30, "(?=a{999999})"])
def test_a_pattern_that_would_fill_the_memory_is_refused(pattern):
    with pytest.raises(ConfigError, match="smaller counts"):
        override_policy(Policy(), f'jobs.shard = "{pattern}"'.encode(), "policy")


def test_one_repositorys_pattern_does_not_stall_another(bot, github, repo):
    repo.put_file(REPOSITORY_POLICY, f'jobs.shard = "{ENDLESS}"')
    push(github, repo, job(NAME, test_slice=RETRIED))
    flake(github, github.add_repository("acme/zippers"))
    bot.set(GITHUB_REPOSITORY=None)
    bot.policy('repositories = ["acme/widgets", "acme/zippers"]')

    ran = bot("sync", status=2)

    assert "takes too long" in ran.out + ran.err
    assert "Opened" in ran.out
