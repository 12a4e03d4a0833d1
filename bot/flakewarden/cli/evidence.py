"""The commands about what ran: `flaky` and `why`."""

from typing import Annotated

import typer

from flakewarden.cli.options import Repo, Test, open_warden
from flakewarden.cli.output import JsonFlag, print_json, print_table, say
from flakewarden.model.wording import span

_MOST_EXPLAINED = 10


def flaky(
    limit: Annotated[int, typer.Option(min=1, help="How many of each kind to show.")] = 50,
    asked: Repo = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the tests that flake or are broken, and the job flakes, worst first.

    Example: flakewarden flaky --limit 10
    """
    from flakewarden.quarantine import queries
    from flakewarden.views import job_flakes
    from flakewarden.views import verdicts as view

    with open_warden() as warden, queries.look_at(warden, warden.repositories.one(asked)) as (repo, known):
        verdicts, flakes = queries.flaky(repo, known.issues)
    if as_json:
        tests = [view.as_json(verdict) for verdict in verdicts[:limit]]
        jobs = [job_flakes.as_json(flake) for flake in flakes[:limit]]
        print_json({"repository": repo.name, "total": len(verdicts), "tests": tests, "jobs": jobs})
        return
    if not verdicts:
        say(f"No test in {repo.name} is known to flake in the last {span(repo.policy.disable.window)}.")
    else:
        print_table(view.COLUMNS, map(view.row, verdicts[:limit]))
        _say_how_many_more(len(verdicts) - limit)
    if flakes:
        say("\nJob flakes:")
        print_table(job_flakes.COLUMNS, map(job_flakes.row, flakes[:limit]))
        _say_how_many_more(len(flakes) - limit)


def _say_how_many_more(count: int) -> None:
    if count > 0:
        say(f"{count:,} more. Raise --limit to see them.")


def why(test: Test, asked: Repo = None, as_json: JsonFlag = False) -> None:
    """Show the evidence on a test, and what it lacks to change state.

    Example: flakewarden why test_slice
    """
    from flakewarden.quarantine import queries
    from flakewarden.views import verdicts as view

    with open_warden() as warden, queries.look_at(warden, warden.repositories.one(asked)) as (repo, known):
        decision = queries.why(repo, known.issues, test)
    if as_json:
        tests = [view.as_json(verdict) for verdict in decision.verdicts]
        print_json({"repository": repo.name, "tests": tests, "next": view.next_steps(decision)})
        return
    say("\n\n".join(view.as_text(verdict, known) for verdict in decision.verdicts[:_MOST_EXPLAINED]))
    if len(decision.verdicts) > _MOST_EXPLAINED:
        say(f"\n{len(decision.verdicts) - _MOST_EXPLAINED:,} more tests have that name. Name one in full.")
    if steps := view.next_steps(decision):
        say(f"\nThe next sync will: {', '.join(steps)}.")
