"""The commands about what is disabled: `disable`, `enable`, `list` and `export`."""

from typing import TYPE_CHECKING, Annotated

import typer

from flakewarden.cli.options import Repo, Test, open_warden
from flakewarden.cli.output import JsonFlag, print_json, print_table, say, warn
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.issues.list_format import Format

if TYPE_CHECKING:
    from flakewarden.context import ConnectedRepo
    from flakewarden.quarantine.issue_cache import KnownIssues
    from flakewarden.quarantine.writer import Applied

PlatformNames = Annotated[
    list[str] | None, typer.Option("--platform", metavar="NAME", help="May be repeated. Default: all.")
]


def disable(
    test: Test,
    platform: PlatformNames = None,
    mute: Annotated[
        bool, typer.Option("--mute", help="Run it, and forgive every failure: no guard.")
    ] = False,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the issue.")] = "",
    hold: Annotated[bool, typer.Option("--hold", help="Keep the bot from changing or closing it.")] = False,
    asked: Repo = None,
    as_json: JsonFlag = False,
) -> None:
    """Disable a test by hand, through its issue.

    Example: flakewarden disable tests/test_io.py::test_read --platform windows
    """
    from flakewarden.quarantine import manual, queries

    with open_warden() as warden, warden.connected(warden.repositories.one(asked)) as repo:
        applied = manual.disable(repo, test, platform or (), mute=mute, reason=reason, hold=hold)
        if repo.store.count_tests() and not queries.find_tests(repo, (), test):
            warn(f"No stored report has {test}, so this may disable nothing. {queries.hint(repo, test)}")
        _conclude(repo, applied, f"{test} is already disabled so.", as_json=as_json)


def enable(test: Test, platform: PlatformNames = None, asked: Repo = None, as_json: JsonFlag = False) -> None:
    """Enable a test by hand: close its issue, or take platforms off it.

    Example: flakewarden enable "test_read (tests.test_io)"
    """
    from flakewarden.quarantine import manual

    with open_warden() as warden, warden.connected(warden.repositories.one(asked)) as repo:
        applied = manual.enable(repo, test, platform or ())
        _conclude(repo, applied, f"{test} is not disabled there.", as_json=as_json)


def list_disabled(asked: Repo = None, as_json: JsonFlag = False) -> None:
    """Show what is disabled, where, and how far it has recovered.

    Example: flakewarden list --repo acme/widgets
    """
    from flakewarden.quarantine import queries
    from flakewarden.quarantine.deciding import decide_all
    from flakewarden.views import disabled as view

    with open_warden() as warden, queries.look_at(warden, warden.repositories.one(asked)) as (repo, known):
        if not warden.credentials.are_set and not repo.store.repository().issues_read_at:
            raise ConfigError(f"The issues of {repo.name} have never been read. Set GITHUB_TOKEN.")
        if as_json:
            print_json(queries.export(repo, known) | view.left_out(known))
        elif rows := view.rows(known, decide_all(repo, known.issues), repo.clock()):
            print_table(view.COLUMNS, rows)
        else:
            say(f"Nothing is disabled in {repo.name}.")
    _warn_of(known)


def export(
    form: Annotated[Format, typer.Option("--format", help="The list's format.")] = Format.FLAKEWARDEN,
    asked: Repo = None,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the disabled list, fresh from GitHub: whole, or not at all.

    Example: flakewarden export > disabled.json
    """
    from flakewarden.quarantine import queries

    with open_warden() as warden, warden.connected(warden.repositories.one(asked)) as repo:
        known = queries.fresh_issues(repo, thorough=True)
        print_json(queries.export(repo, known, form))
    if repo.policy_error:
        warn(f"{repo.policy_error} Its last valid version was used.")
    _warn_of(known)


def _warn_of(known: "KnownIssues") -> None:
    from flakewarden.views.disabled import warnings

    for warning in warnings(known):
        warn(warning)


def _conclude(repo: "ConnectedRepo", applied: "list[Applied]", unchanged: str, *, as_json: bool) -> None:
    from flakewarden.quarantine.issue_cache import cached_issues
    from flakewarden.quarantine.publish import publish
    from flakewarden.quarantine.writer import Fate
    from flakewarden.views import actions

    done = [action for action in applied if action.fate is Fate.DONE]
    undone = [action for action in applied if action.fate is not Fate.DONE]
    if as_json:
        print_json({"actions": list(map(actions.as_json, applied))})
    elif done:
        say("\n".join(map(actions.as_text, done)))
    elif not applied:
        say(unchanged)
        _warn_of(cached_issues(repo))
    publish(repo)
    if undone:
        raise FlakewardenError(undone[0].error or "Someone changed the issue meanwhile. Try again.")
