import pytest

from tests.service.running import Process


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
