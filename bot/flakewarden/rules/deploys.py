"""Whether a red job may have changed something outside CI. A re-run would do that again."""

import re
from collections.abc import Iterator, Sequence

from flakewarden.model.jobs import Conclusion, Job, Step
from flakewarden.model.policy import Policy
from flakewarden.rules.lanes import matrix_of
from flakewarden.rules.steps import failed_steps, only_tidies, steps_up_to_failure, steps_with_tests

_DEPLOY = re.compile(r"deploy|publish(?!\W+tests?$|.*(report|result|coverage|summary))", re.IGNORECASE)
# In a job's name, and in most places in a step's, "release" is a kind of build and "push" an event.
_DEPLOY_STEP = re.compile(
    r"""
      (^|\s)push\b | \b(terraform|tofu|terragrunt)\ apply | \bpulumi\ up
    | ^release$ | \b(create|make|semantic|gh|cargo)[ -](a\ |github\ )?release\b(?!\ build) | goreleaser
    """,
    re.IGNORECASE | re.VERBOSE,
)
_KEEPS_RESULTS = re.compile(r"\b(results?|reports?|logs?|artifacts?|coverage|junit)\b", re.IGNORECASE)


def sign_of_deploy(job: Job, failed: Sequence[Job], policy: Policy) -> str:
    """Empty if there is none. `failed` are the jobs of its attempt that failed by themselves.

    Other rules see to it that such a job stopped no later than its tests. Otherwise, only names tell.
    """
    if _DEPLOY.search(job.name):
        return "its name says so"
    step = next(_doubtful_steps(job, failed, policy), None)
    return f'it got to the step "{step.name}"' if step else ""


def has_done_work(job: Job) -> bool:
    """More than a checkout, before the step in which it stopped."""
    return len(_steps_begun(job)) > 2


def _doubtful_steps(job: Job, failed: Sequence[Job], policy: Policy) -> Iterator[Step]:
    begun = _steps_begun(job)
    yield from filter(_is_named_so, begun)

    # With `if: always()`, a step runs after the one in which its job stopped.
    afterwards = (step for step in job.steps if step not in begun and step.conclusion and _has_run(step, job))
    late = list(filter(_is_named_so, afterwards))
    if job.conclusion is Conclusion.CANCELLED:
        tests_end = _last_test_step(job, failed, policy)
        late += [step for step in reversed(begun) if step.number > tests_end]
    yield from (step for step in late if not _KEEPS_RESULTS.search(step.name))


def _steps_begun(job: Job) -> list[Step]:
    reached = steps_up_to_failure(job) or job.steps  # it may be cancelled between two steps
    return [step for step in reached if _has_run(step, job)]


def _has_run(step: Step, job: Job) -> bool:
    return step.conclusion is not Conclusion.SKIPPED and not only_tidies(step, job)


def _is_named_so(step: Step) -> bool:
    return bool(_DEPLOY.search(step.name) or _DEPLOY_STEP.search(step.name))


def _last_test_step(job: Job, failed: Sequence[Job], policy: Policy) -> int:
    """Its number, or 0. The legs of a matrix have the same steps, so a leg that failed shows it too."""
    steps = steps_with_tests(job)
    own_names = {step.name for step in job.steps}
    for other in failed:
        is_leg = matrix_of(other.name, policy) == matrix_of(job.name, policy)
        steps += [step for step in failed_steps(other)[:1] if is_leg or step.name in own_names]
    return max((step.number for step in steps), default=0)
