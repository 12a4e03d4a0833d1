import os
import re
import socket
import subprocess
import sys
from itertools import takewhile

import httpx


def start(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "flakewarden", "demo", *arguments],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder), "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def get(url):
    return httpx.get(url, follow_redirects=True, trust_env=False, timeout=60).raise_for_status().text


def test_the_demo_tells_its_story_serves_its_dashboard_and_leaves_nothing_behind(tmp_path):
    with start(tmp_path, "--serve") as demo:
        try:
            told = "".join(takewhile(lambda line: not line.startswith("Press Ctrl-C"), demo.stdout))
            position = 0
            for step in (
                "Simulated: GitHub",
                "Broken, so left on",
                "#1 DISABLED test_thumbnails",
                "gpu green: forgives test_thumbnails",
                "gpu RED: test_thumbnails",
                "it fails the job, as it failed in a way that it has never flaked",
                "rerun-disabled (gpu): 50 passed, 0 failed",
                "Closed #1",
                "\nIssue #1 is closed, and 0 tests are disabled.\n",
                "Invented",
            ):
                assert (position := told.find(step, position)) >= 0, f"{step}\n{told}"

            dashboard = re.search(r"Dashboard: +(\S+)", told)[1]
            page = get(dashboard)
            assert {"skipped", "muted", "suspect", "broken", "unstable"} <= set(
                re.findall(r"badge (\w+)", page)
            )
            for text in ("@acme/payments", "guarded", "Connection reset by peer"):
                assert text in page
            for figure in ("recovered", "red jobs saved by muting", "by re-runs"):
                assert re.search(rf"<b>[1-9]\d*</b> {figure}", page), figure
            assert f'href="{dashboard}/repos/acme/shop/test?' in get(
                re.search(r'href="(\S+/issues/\d+)"', page)[1]
            )
            assert "DISABLED test_thumbnails" in get(re.search(r"Issues: +(\S+)", told)[1])
        finally:
            demo.terminate()
        assert (demo.stdout.read().strip(), demo.wait(60)) == ("", 0)
    assert not list(tmp_path.iterdir())


def test_a_port_that_cannot_be_used_is_refused_before_the_story(bot, tmp_path):
    assert "Add --serve" in bot("demo", "--port", 8000, status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        demo = start(tmp_path, "--serve", "--port", str(taken.getsockname()[1]))
        (line,) = demo.communicate(timeout=60)[0].splitlines()
    assert (demo.returncode, "Cannot listen" in line) == (2, True)
