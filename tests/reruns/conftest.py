import pytest


@pytest.fixture(autouse=True)
def _reruns_on(bot):
    bot.policy("reruns.enabled = true")
