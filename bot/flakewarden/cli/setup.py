"""The setup commands."""

import typer

app = typer.Typer()
