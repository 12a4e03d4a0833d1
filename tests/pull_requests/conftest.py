import pytest


@pytest.fixture
def pull(repo):
    return repo.open_pull_request("Speed up slicing")


@pytest.fixture
def gating(bot, github, repo):
    """The bot as a team that gates merges runs it."""
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("pull_requests.check = true")
    return bot
