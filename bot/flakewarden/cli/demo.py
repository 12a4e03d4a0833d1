"""`demo`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory


def demo() -> None:
    """Watch the whole loop on this machine. Needs no account and leaves nothing behind.

    Example: flakewarden demo
    """
    from flakewarden.demo.story import Story, stage
    from flakewarden.demo.terminal import Terminal

    os.environ["no_proxy"] = "127.0.0.1"  # a proxy could not reach the sandbox
    with TemporaryDirectory(prefix="flakewarden-demo-") as folder, stage(Path(folder)) as (github, warden):
        Story(Path(folder), github, warden, Terminal()).tell()
