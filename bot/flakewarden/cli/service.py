"""The service commands."""

import typer

app = typer.Typer()
