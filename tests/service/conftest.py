import pytest

from tests.service.running import API_TOKEN, UPLOAD_TOKEN, Process


@pytest.fixture
def installation(bot, github, repo):
    """Makes the bot an App that is installed on `repo`, with every secret set."""
    app = github.add_app()
    bot.set(
        GITHUB_TOKEN=None,
        GITHUB_REPOSITORY=None,
        FLAKEWARDEN_APP_ID=app.id,
        FLAKEWARDEN_PRIVATE_KEY=app.private_key,
        FLAKEWARDEN_WEBHOOK_SECRET=app.webhook_secret,
        FLAKEWARDEN_API_TOKEN=API_TOKEN,
        FLAKEWARDEN_UPLOAD_TOKEN=UPLOAD_TOKEN,
    )
    return app.install(repo)


@pytest.fixture(autouse=True)
def _no_scheduled_sync(request):
    """A sync that the clock happened to start would hide a webhook that did nothing."""
    if "bot" in request.fixturenames:
        request.getfixturevalue("bot").policy('schedule = "0 0 29 2 *"')


@pytest.fixture
def start(bot, tmp_path):
    """Starts a command in a process of its own, which ends with the test."""
    started = []

    def start(*arguments):
        started.append(Process(bot, tmp_path / f"process-{len(started)}.log", *arguments))
        return started[-1]

    yield start
    for process in started:
        process.popen.kill()
        process.popen.wait()
        print(process.log)  # shown if the test failed
