"""What runs in a process of its own. It imports only the product, so that its memory is the product's."""

import re
import time
from collections.abc import Iterable
from pathlib import Path
from threading import Barrier

from benchmarks.speed.product import REPOSITORY, Site
from flakewarden.collect.pulled import Pulled
from flakewarden.model.policy import Policy
from flakewarden.service.reading import read_share
from flakewarden.sync import sync

UNHURRIED = Policy.model_validate({"github": {"write_interval": 0}})


def peak_of_a_sync(site: Site) -> tuple[int, float]:
    """The results read, and the most megabytes held."""
    with site.warden() as warden:
        synced = sync(warden, REPOSITORY, dry_run=True)
    assert synced.pulled, synced.errors
    return synced.pulled.results, _peak()


def cost_of_an_idle_sync(site: Site) -> tuple[float, float]:
    """The CPU used once Python has loaded its libraries, and the most megabytes held."""
    began = time.process_time()
    with site.warden(UNHURRIED) as warden:
        synced = sync(warden, REPOSITORY)
    assert synced.reconciled, synced.errors
    assert synced.reconciled.decision.verdicts
    return time.process_time() - began, _peak()


def _peak() -> float:
    """`getrusage` would count the parent's too."""
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def read_shares(site: Site, shares: Iterable[int], start: Barrier) -> tuple[int, float]:
    """The results read and the CPU used, by a worker that has been running for a while."""
    with site.warden() as warden, warden.connected(REPOSITORY) as repo:
        start.wait()
        pulled, began = Pulled(), time.process_time()
        for share in shares:
            while read_share(repo, share, pulled, is_stopping=lambda: False):
                pass
        return pulled.results, time.process_time() - began
