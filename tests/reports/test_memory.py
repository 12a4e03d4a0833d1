import gc

import pytest

from flakewarden.runners.entries import Findings
from tests.reports.build import FAILURE, case, ctrf, go_log, read, suite, trx, trx_result

SAMPLES = {
    "junit": suite(case("TestA"), case("TestB", FAILURE)),
    "trx": trx(trx_result("TestA", "Passed"), trx_result("TestB", "Failed")),
    "ctrf": ctrf({"name": "TestA", "status": "passed"}, {"name": "TestB", "status": "failed"}),
    "go": go_log(("pass", "TestA"), ("run", "TestB"), ("fail", "TestB"), ("fail",)),
}


def held():
    return sum(type(it) is Findings for it in gc.get_objects())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_report_is_let_go_at_once_whole_or_cut_so_memory_stays_flat_over_many_jobs(name):
    gc.disable()
    try:
        before = held()
        assert read(SAMPLES[name]).size
        assert read(SAMPLES[name][:-8]).files
        assert held() == before
    finally:
        gc.enable()
