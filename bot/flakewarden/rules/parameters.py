"""A test that is due under every one of its parameters goes by its name without them."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from flakewarden.model.identity import TestId
from flakewarden.model.platforms import where
from flakewarden.rules.logs import is_named_by_logs
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Verdict


def join_parameters(
    due: Iterable[Verdict], review: Review, *, with_own_issue: Container[TestId], room: int
) -> list[Verdict]:
    """That name covers all parameters, so it is used only where it disables no more than theirs would."""
    by_test = {verdict.test: verdict for verdict in due}
    for name in sorted(review.evidence.wholly_failed):
        tests = review.covered_by(name)
        are_free = all(test in by_test and test not in with_own_issue for test in tests)
        if are_free and 1 < len(tests) <= room and _are_alike([by_test[test] for test in tests], review):
            by_test[name] = _joined(name, [by_test.pop(test) for test in tests])
    return list(by_test.values())


def tests_of(verdict: Verdict, review: Review) -> list[TestId]:
    """Its test, or the parameters that were joined."""
    return [verdict.test] if verdict.test in review.failures_of else review.covered_by(verdict.test)


def _are_alike(cases: Sequence[Verdict], review: Review) -> bool:
    histories = (review.failures_of[case.test].history for case in cases)
    if any(is_named_by_logs(history, review.evidence.timeline) for history in histories):
        return False  # a log may leave out the parameters that pass
    places = {(case.test.suite, case.test.scope, case.platforms) for case in cases}
    skips = {review.auto_skips(case.flakes, case.platforms) for case in cases}
    return len(places) == len(skips) == 1


def _joined(name: TestId, cases: Sequence[Verdict]) -> Verdict:
    flakes = sorted((flake for case in cases for flake in case.flakes), key=lambda flake: flake.position)
    reason = f"All its {len(cases)} parameters are flaky, on {where(cases[0].platforms)}."
    return replace(cases[0], test=name, reason=reason, flakes=tuple(flakes))
