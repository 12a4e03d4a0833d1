"""The commands about what is disabled: `disable`, `enable`, `list` and `export`."""

from typing import TYPE_CHECKING, Annotated

import typer

from flakewarden.cli.options import Repo, Test, open_warden
from flakewarden.cli.output import JsonFlag, print_json, print_table, say, warn
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.issues.list_format import Format

if TYPE_CHECKING:
    from flakewarden.mirror import Ledger
    from flakewarden.workspace import Online
    from flakewarden.writer import Applied

PlatformNames = Annotated[
    list[str] | None, typer.Option("--platform", metavar="NAME", help="May be repeated. Default: all.")
]


def disable(
    test: Test,
    platform: PlatformNames = None,
    mute: Annotated[bool, typer.Option("--mute", help="Run it, but do not let it fail CI.")] = False,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the issue.")] = "",
    hold: Annotated[bool, typer.Option("--hold", help="Keep the bot from changing or closing it.")] = False,
    repo: Repo = None,
    as_json: JsonFlag = False,
) -> None:
    """Disable a test by hand, through its issue.

    Example: flakewarden disable tests/test_io.py::test_read --platform windows
    """
    from flakewarden import manual, queries

    with open_warden() as warden, warden.online(warden.repository(repo)) as space:
        applied = manual.disable(space, test, platform or (), mute=mute, reason=reason, hold=hold)
        if space.store.tests() and not queries.find_tests(space, (), test):
            warn(f"No stored report has {test}, so this may disable nothing. {queries.hint(space, test)}")
        _conclude(space, applied, f"{test} is already disabled so.", as_json=as_json)


def enable(test: Test, platform: PlatformNames = None, repo: Repo = None, as_json: JsonFlag = False) -> None:
    """Enable a test by hand: close its issue, or take platforms off it.

    Example: flakewarden enable "test_read (tests.test_io)"
    """
    from flakewarden import manual

    with open_warden() as warden, warden.online(warden.repository(repo)) as space:
        applied = manual.enable(space, test, platform or ())
        _conclude(space, applied, f"{test} is not disabled there.", as_json=as_json)


def list_disabled(repo: Repo = None, as_json: JsonFlag = False) -> None:
    """Show what is disabled, where, and how far it has recovered.

    Example: flakewarden list --repo acme/widgets
    """
    from flakewarden import queries
    from flakewarden.judge import judge
    from flakewarden.views import ledger as view

    with open_warden() as warden, queries.look_at(warden, warden.repository(repo)) as (space, ledger):
        if not warden.has_credentials and not space.store.repository().issues_read_at:
            raise ConfigError(f"The issues of {space.name} have never been read. Set GITHUB_TOKEN.")
        if as_json:
            print_json(queries.export(space, ledger) | view.left_out(ledger))
        elif rows := view.rows(ledger, judge(space, ledger.issues), space.clock()):
            print_table(view.COLUMNS, rows)
        else:
            say(f"Nothing is disabled in {space.name}.")
    _warn_of(ledger)


def export(
    form: Annotated[Format, typer.Option("--format", help="The list's format.")] = Format.FLAKEWARDEN,
    repo: Repo = None,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the disabled list, fresh from GitHub: whole, or not at all.

    Example: flakewarden export > disabled.json
    """
    from flakewarden import queries

    with open_warden() as warden, warden.online(warden.repository(repo)) as space:
        ledger = queries.fresh_ledger(space, thorough=True)
        print_json(queries.export(space, ledger, form))
    if space.policy_error:
        warn(f"{space.policy_error} Its last valid version was used.")
    _warn_of(ledger)


def _warn_of(ledger: "Ledger") -> None:
    from flakewarden.views.ledger import warnings

    for warning in warnings(ledger):
        warn(warning)


def _conclude(space: "Online", applied: "list[Applied]", unchanged: str, *, as_json: bool) -> None:
    from flakewarden.mirror import stored_ledger
    from flakewarden.publish import publish
    from flakewarden.views import actions
    from flakewarden.writer import Fate

    if as_json:
        print_json({"actions": [actions.as_json(it) for it in applied]})
    elif done := [it for it in applied if it.fate is Fate.DONE]:
        say("\n".join(map(actions.as_text, done)))
    elif not applied:
        say(unchanged)
        _warn_of(stored_ledger(space))
    publish(space)
    if undone := next((it for it in applied if it.fate is not Fate.DONE), None):
        raise FlakewardenError(undone.error or "Someone changed the issue meanwhile. Try again.")
