import pytest

from tests.service.running import Process, hurry


@pytest.fixture(autouse=True)
def _no_waiting(request, monkeypatch):
    if "bot" in request.fixturenames:
        hurry(request.getfixturevalue("bot"), monkeypatch)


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
