"""When a test that repeats in a later batch is a retry."""

from collections.abc import Mapping

from flakewarden.model.results import Result
from flakewarden.runners.entries import Batch, Key


def is_rerun(batch: Batch, earlier: Mapping[Key, Result]) -> bool:
    """Whether a runner was started again on its failures, given the earlier results of the batch's tests.

    A second environment runs other tests too, and a second project starts with its own.
    """
    first = next(iter(batch.tests), ("", ""))
    # PyTorch's harness, known by its bare class names, goes on from the failure to the tests after it.
    resumes = first[0][:1].isupper() and "." not in first[0]
    return (
        batch.may_be_rerun
        and first in earlier
        and earlier[first].failures > 0
        and not any(result.passes for result in earlier.values())
        and (resumes or all(key in earlier or "/" in key[1] for key in batch.tests))  # or is a Go subtest
    )
