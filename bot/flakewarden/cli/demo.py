"""`demo`."""

from typing import Annotated

import typer

from flakewarden.errors import ConfigError


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Then add two invented weeks, and leave the dashboard running.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default="any free one", help="The dashboard's port.")
    ] = 0,
) -> None:
    """Watch the whole loop on this machine. Needs no account and leaves nothing behind.

    Example: flakewarden demo --serve
    """
    if port and not serve:
        raise ConfigError("--port is the dashboard's port. Add --serve.")
    from flakewarden.demo.stage import run_demo

    run_demo(serve=serve, port=port)
