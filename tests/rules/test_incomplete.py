"""What a run that stopped early is evidence of."""

import pytest

from flakewarden.model.issues import State
from flakewarden.model.jobs import Reading
from tests.rules.builders import FAIL, PASS, Repo

INCOMPLETE = Reading(ran=1000, incomplete=True)


@pytest.mark.parametrize(("reading", "state"), [(Reading(ran=1000), State.CLOSED), (INCOMPLETE, State.MUTED)])
def test_its_passes_prove_no_recovery(reading, state):
    ci = Repo()
    ci.open("linux", state=State.MUTED)
    ci.sync()
    ci.wait(days=3)
    ci.run(*[PASS] * 40, reading=reading)
    ci.sync()
    assert ci.issues[1].state is state


def test_a_test_that_now_and_then_crashes_its_run_is_still_found():
    ci = Repo()
    for _ in range(7):
        ci.run(PASS, PASS, PASS)
        ci.run(FAIL, reading=INCOMPLETE)
    ci.run(PASS, PASS, PASS)
    ci.sync()
    assert ci.issues
