"""The commands for setting up: `init`, `doctor` and `create-app`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flakewarden.cli.options import Repo
from flakewarden.cli.output import JsonFlag, print_json, progress_bar, say

app = typer.Typer()


class RunnerChoice(StrEnum):
    PYTEST = "pytest"
    OTHER = "other"


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Your repository's checkout.")] = Path(),
    source: Annotated[
        str | None,
        typer.Option(
            metavar="URL[@COMMIT]",
            help="The git URL that workflows install flakewarden from. Default: the one that this copy came "
            "from, else the repository variable FLAKEWARDEN_SOURCE.",
        ),
    ] = None,
    workflows: Annotated[
        list[str] | None,
        typer.Option(
            "--workflow",
            metavar="NAME",
            help="Sync when this workflow ends. May be repeated. Default: those that test new code.",
        ),
    ] = None,
    runner: Annotated[
        RunnerChoice | None, typer.Option(help="Fit only such test jobs. Default: all.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write the policy and the workflows to run with no server. No file is overwritten.

    Example: flakewarden init --source https://github.com/acme/flakewarden@4f2a9c1
    """
    from dataclasses import asdict

    from flakewarden.setup import scaffold
    from flakewarden.views.scaffold import as_text

    pytest = None if runner is None else runner is RunnerChoice.PYTEST
    made = scaffold.init(folder, source=source, workflows=workflows or (), pytest=pytest)
    if as_json:
        print_json(asdict(made) | {"root": str(made.root)})
        return
    say(as_text(made))


@app.command()
def doctor(
    repo: Repo = None,
    runs: Annotated[
        int, typer.Option(min=1, max=500, metavar="N", help="How many recent runs to read.")
    ] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Check the set-up and recent runs, and say what to mend. Sends GitHub no write.

    Example: flakewarden doctor --repo acme/widgets
    """
    from flakewarden.setup.doctor.examine import examine
    from flakewarden.views import findings

    with progress_bar("Reading recent runs") as on_progress:
        found = list(examine(repo, runs=runs, on_progress=on_progress))
    if as_json:
        print_json(findings.as_json(found))
    else:
        say(findings.as_text(found))
    raise typer.Exit(0 if findings.is_well(found) else 1)


@app.command()
def create_app(
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            metavar="URL",
            help="Where GitHub will reach `serve`. Default: FLAKEWARDEN_PUBLIC_URL, else no webhooks.",
        ),
    ] = None,
    org: Annotated[
        str | None, typer.Option(metavar="NAME", help="The organization that owns it. Default: you.")
    ] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The App's name.")] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Let it write contents, for publish.branch.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file for its settings.")] = Path(".env"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1, for the browser. 0: any.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Create the GitHub App, with two clicks in a browser, and save its settings.

    Example: flakewarden create-app --org acme --url https://flakewarden.example.com
    """
    from flakewarden.settings import Settings
    from flakewarden.setup import new_app

    def on_ready(link: str) -> None:
        say(f"Open {link}\nWaiting for GitHub. Ctrl-C stops.")
        if browser:
            new_app.open_browser(link)

    wanted = new_app.Wanted(name, org, url, publish)
    made = new_app.create_app(Settings.from_environment(), wanted, out, port=port, on_ready=on_ready)
    say(f"Created the App {made.slug}. Its settings and secrets are in {out}: keep that out of git.")
    say(f"Now install it on your repositories: {made.install_url}")
