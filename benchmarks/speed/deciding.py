"""Deciding and `why`, on the large database."""

import time
from collections.abc import Iterator
from functools import partial

from benchmarks.speed import clocks
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import Cost, cost, least
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.history import RUN_TAKES, SPAN
from benchmarks.speed.product import COMMAND, REPOSITORY, Site, run
from flakewarden.model.policy import Policy
from flakewarden.quarantine import issue_cache, queries
from flakewarden.quarantine.deciding import decide_all
from flakewarden.rules.verdicts import Decision, Status

_WINDOWS = {
    "as it accrues": Policy(),
    "all in the window": Policy.model_validate({"disable": {"window": f"{SPAN.days + 1}d"}}),
}


def decide(bench: Bench, engine: Engine) -> Iterator[Figure]:
    whole, tenth = bench.large(engine), bench.copy(engine)
    with tenth.warden() as warden:
        warden.stored(REPOSITORY).store.prune(warden.clock() - SPAN / 10, dry_run=False)
    for site in (whole, tenth):
        with site.warden() as warden:
            bench.history.add_run(warden.stored(REPOSITORY), warden.clock() - RUN_TAKES)
    for name, policy in _WINDOWS.items():
        costs: dict[Site, list[Cost]] = {whole: [], tenth: []}
        for site in [whole, tenth] * bench.scale.repeats:
            costs[site].append(cost(partial(_decision, site, policy), time.process_time, engine.cpu))
        large, small = least(costs[whole]), least(costs[tenth])
        yield Figure(f"Deciding, with history {name}", str(large), "under 5 s", large.cpu < 5)
        ratio = large.cpu / small.cpu
        yield Figure(
            "… against a tenth of it", f"{ratio:.1f} times {small.cpu:.2f} s", "at most 2", ratio <= 2
        )


def why(bench: Bench, engine: Engine) -> Iterator[Figure]:
    site, repeats = bench.large(engine), range(bench.scale.repeats)
    verdicts = _decision(site, Policy()).verdicts
    for status in (Status.MUTED, Status.SUSPECT, Status.DUE):
        if test := next((str(verdict.test) for verdict in verdicts if verdict.status is status), None):
            variables = {"FLAKEWARDEN_DATABASE_URL": site.database_url}
            command = partial(run, [*COMMAND, "why", test], bench.folder, **variables)
            whole = least([cost(command, clocks.children, engine.cpu) for _ in repeats])
            own = least([cost(partial(_why, site, test), time.process_time, engine.cpu) for _ in repeats])
            yield Figure(f"`why` of a {status} test", str(whole), "under 1 s", whole.cpu < 1)
            yield Figure("… once Python has loaded its libraries", f"{own.cpu:.2f} s")


def _why(site: Site, test: str) -> Decision:
    with site.warden() as warden, queries.look_at(warden, REPOSITORY) as (repo, known):
        return queries.why(repo, known.issues, test)


def _decision(site: Site, policy: Policy) -> Decision:
    """With nothing kept in memory, as in a sync from cron."""
    with site.warden(policy) as warden:
        repo = warden.stored(REPOSITORY)
        return decide_all(repo, issue_cache.cached_issues(repo).issues)
