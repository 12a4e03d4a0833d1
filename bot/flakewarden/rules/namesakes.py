"""Which results of one suite and name are of one test, when only some reports tell a scope."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from pyroaring import BitMap

from flakewarden.model.identity import Key, TestId
from flakewarden.model.results import add_up
from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline


def tell_apart(reported: Mapping[TestId, History], timeline: Timeline) -> dict[TestId, History]:
    """A test goes by its scope only where another has its name. `reported` holds all of each name."""
    by_name: defaultdict[TestId, dict[str, History]] = defaultdict(dict)
    for test, history in reported.items():
        by_name[test.within("")][test.scope] = history

    histories: dict[TestId, History] = {}
    for name, by_scope in by_name.items():
        unscoped = by_scope.pop("", History())
        if len(by_scope) > 1:
            rest = _share_out(unscoped, list(by_scope.values()), timeline)
            histories |= {name.within(scope): history for scope, history in by_scope.items()}
            if rest.reported:
                histories[name] = rest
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
    scopes = Counter(name[:2] for name in reported if len(name) > 2)
    needed = (name for name in reported if len(name) > 2 or not scopes[name])
    return [name if scopes[name[:2]] > 1 else name[:2] for name in needed]


def _share_out(unscoped: History, namesakes: list[History], timeline: Timeline) -> History:
    """A job that has told just one scope was running that test all along. Gives what is left."""
    left = unscoped.reported
    while left:
        lane = timeline.lanes[left.min()]
        jobs = timeline.named(lane.workflow, lane.name)
        owners = [history for history in namesakes if history.reported.intersect(jobs)]
        if len(owners) == 1:
            move(left & jobs, unscoped, owners[0])
        left -= jobs | BitMap([left.min()])
    return unscoped


def move(jobs: BitMap, source: History, target: History) -> None:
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
