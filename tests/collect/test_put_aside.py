"""One run that cannot be read stops no other."""

import errno
import signal
import subprocess
import sys
import tempfile
from datetime import timedelta

import pytest

from flakewarden.collect import read_artifacts
from flakewarden.sandbox import SandboxArtifact, SandboxJob
from tests.ci import FAIL, LINUX, PASS, flake, job, junit, push
from tests.reports.build import zipped

KILLED_BY_POISON = """
import os, signal
from flakewarden.cli import main
from flakewarden.collect import read_artifacts

def read_reports(sources, read=read_artifacts.read_reports, **options):
    if any("poison" in source.name for source in sources):
        os.kill(os.getpid(), signal.SIGKILL)
    return read(sources, **options)

read_artifacts.read_reports = read_reports
main()
"""


def test_a_run_that_gets_the_process_killed_goes_last_and_is_then_put_aside(bot, github, repo):
    flake(github, repo)
    push(github, repo, job(artifact="junit-poison", test_other=FAIL))
    for _ in range(2):
        killed = subprocess.run([sys.executable, "-c", KILLED_BY_POISON, "sync"], check=False)
        assert killed.returncode == -signal.SIGKILL

    ran = bot("sync")
    assert "put aside" in ran.out + ran.err
    assert "Opened" in ran.out

    github.advance(timedelta(hours=2))
    assert bot.sync()["read"]["runs"] == 1


def test_a_run_that_exhausts_the_memory_is_not_downloaded_for_ever(bot, github, repo, monkeypatch):
    tries = []

    def read_reports(sources, **_):
        tries.append(sources)
        raise MemoryError

    monkeypatch.setattr(read_artifacts, "read_reports", read_reports)
    push(github, repo, job())
    told = [bot("sync") for _ in range(4)]
    assert "for want of memory" in told[0].out + told[0].err
    assert len(tries) == 2


@pytest.mark.parametrize("needed", ["mkdtemp", "TemporaryFile"])
def test_a_full_temporary_folder_only_delays_a_report(bot, github, repo, needed):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    files = {"inner.zip": zipped({"junit.xml": junit({"test_slice": PASS})})}
    push(github, repo, SandboxJob(LINUX, artifacts=[SandboxArtifact("junit", files)]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, needed, full)
        for _ in range(3):
            ran = bot("sync")
            assert "free space of TMPDIR" in ran.out + ran.err
    assert bot.sync()["read"]["results"] == 1
