"""Which results of one suite and name are of one test, when only some reports tell a scope."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from pyroaring import BitMap

from flakewarden.model.identity import Key, TestId
from flakewarden.model.results import add_up
from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline
from flakewarden_shared.matching import covers_scope


def tell_apart(reported: Mapping[TestId, History], timeline: Timeline) -> dict[TestId, History]:
    """A test goes by its scope only where another has its name. `reported` holds all of each name."""
    by_name: defaultdict[TestId, dict[str, History]] = defaultdict(dict)
    for test, history in reported.items():
        by_name[test.within("")][test.scope] = history

    histories: dict[TestId, History] = {}
    for name, by_scope in by_name.items():
        unscoped = by_scope.pop("", History())
        for project, scope in _longer_spellings(by_scope).items():
            history = by_scope.pop(project)
            move(history.reported, history, by_scope[scope])
        if len(by_scope) > 1:
            _share_out(unscoped, list(by_scope.values()), timeline)
            histories |= {name.within(scope): history for scope, history in by_scope.items()}
            if unscoped.reported:
                histories[name] = unscoped
        elif by_scope:
            [(scope, history)] = by_scope.items()
            history.scope = scope if history.failed else ""
            move(unscoped.reported, unscoped, history)
            histories[name] = history
        else:
            histories[name] = unscoped
    return histories


def distinct_tests(reported: Sequence[Key]) -> list[Key]:
    """The tests among these names, each as `tell_apart` calls it."""
    by_name: dict[Key, list[str]] = {test[:2]: [] for test in reported}
    for test in reported:
        by_name[test[:2]] += test[2:]

    tests: list[Key] = []
    for name, scopes in by_name.items():
        shorter = _longer_spellings(scopes)
        distinct = [scope for scope in scopes if scope not in shorter]
        tests += [(*name, scope) for scope in distinct] if len(distinct) > 1 else [name]
    return tests


def _longer_spellings(scopes: Collection[str]) -> dict[str, str]:
    """A runner's own report says `chromium`, where `gate` in the folder `web` says `web:chromium`."""
    spellings = {}
    for scope in scopes:
        longer = [other for other in scopes if len(other) > len(scope) and covers_scope(scope, other)]
        if len(longer) == 1:
            spellings[scope] = longer[0]
    return spellings


def _share_out(unscoped: History, namesakes: list[History], timeline: Timeline) -> None:
    """A job that has told just one scope was running that test all along."""
    for name in timeline.names_of(unscoped.reported):
        jobs = timeline.named(*name)
        owners = [history for history in namesakes if history.reported.intersect(jobs)]
        if len(owners) == 1:
            move(unscoped.reported & jobs, unscoped, owners[0])


def move(jobs: BitMap, source: History, target: History) -> None:
    """Hand what `source` did in `jobs` over to `target`."""
    # Two reports of one job have the name, and nothing says that one retried the other.
    for position in jobs & source.ran & target.ran:
        source.record(position, add_up([source.result(position), target.result(position)], one_test=False))
    only_skipped = target.ran - source.ran
    for position in jobs & BitMap(source.results):
        result = source.results.pop(position)
        if position not in only_skipped:
            target.results[position] = result
    skips = (source.skipped & jobs) - target.ran
    target.skipped = (target.skipped - (source.ran & jobs)) | skips
    target.passed |= source.passed & jobs
    target.failed |= source.failed & jobs
    source.passed -= jobs
    source.failed -= jobs
    source.skipped -= jobs
