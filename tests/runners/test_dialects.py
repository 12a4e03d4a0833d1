import json
import subprocess
import sys

import pytest

from flakewarden.model.results import Doubt
from flakewarden.reports import jsonstream
from tests.reports.build import FAILURE, case, ctrf, element, go_log, go_suite, read, suite, trx, trx_result


def titled(title):
    return lambda name: element("testsuites", suite(case(name, FAILURE)), name=title)


def ctrf_by(tool):
    return lambda name: ctrf({"name": name, "status": "failed"}).replace('"x"', json.dumps(tool))


SUREFIRE = {"xsi:noNamespaceSchemaLocation": "https://maven.apache.org/surefire/report.xsd"}
REPORTS = {
    "go": lambda name: go_log(("run", name), ("fail", name), ("fail",)),
    "gotestsum": lambda name: go_suite(case(name, FAILURE)),
    "pytest": titled("pytest tests"),
    "jest": titled("jest tests"),
    "vitest": titled("vitest tests"),
    "mocha": titled("Mocha Tests"),
    "mocha's CTRF": ctrf_by("mocha"),
    "maven": lambda name: suite(case(name, FAILURE), **SUREFIRE),
    "dotnet": lambda name: trx(trx_result(name, "Failed")),
    "unknown": titled("all"),
    "unknown CTRF": ctrf_by("other"),
}
WRITTEN_BY = {
    "TestGolden/app.js": set(),
    "TestMain": {"go", "gotestsum"},
    "src/cart.test.ts": {"jest", "vitest"},
    'cart "before all" hook': {"mocha", "mocha's CTRF"},
    "initializationError": {"maven"},
    "ClassCleanup": {"dotnet"},
    "": set(REPORTS) - {"go"},  # its log has no nameless tests
}


def doubt(content, name):
    return next((result.doubt for test, result in read(content).results.items() if test.name == name), None)


@pytest.mark.parametrize("name", WRITTEN_BY)
def test_a_name_is_a_pseudo_test_only_for_the_runners_that_write_it_and_for_unknown_ones(name):
    doubted = {runner for runner, write in REPORTS.items() if doubt(write(name), name) is Doubt.PSEUDO_TEST}
    assert doubted == WRITTEN_BY[name] | {"unknown", "unknown CTRF"}


@pytest.mark.parametrize(
    "others", [[case("TestGolden", FAILURE)], [case("TestB", classname="example.com/shop")]]
)
def test_an_unsigned_go_report_is_known_by_its_tests(others):
    assert doubt(suite(case("TestGolden/app.js", FAILURE), *others), "TestGolden/app.js") is None


def test_each_report_of_a_job_is_read_in_its_own_dialect():
    report = read(REPORTS["go"]("TestGolden/a.test.js"), REPORTS["jest"]("b.test.js"))
    assert {test.name for test, result in report.results.items() if result.doubt} == {"b.test.js"}


def test_parents_and_panics_are_only_gos():
    cases = case("TestA", "<failure>\npanic: no</failure>"), case("TestA/b", FAILURE)
    report = read(element("testsuites", suite(*cases), name="jest tests"))
    assert ([result.doubt for result in report.results.values()], report.incomplete) == ([None, None], False)


def test_a_long_ctrf_value_is_decoded_only_a_few_times(monkeypatch):
    decoded = []

    class Counting(json.JSONDecoder):
        def raw_decode(self, text, start):
            decoded.append(len(text) - start)
            return super().raw_decode(text, start)

    monkeypatch.setattr(jsonstream, "_DECODER", Counting())
    size = 4 * 2**20
    assert read(ctrf({"name": "t", "status": "passed", "stdout": "x" * size})).passed == [("", "t")]
    assert size < sum(decoded) < 4 * size


def test_the_runners_import_no_third_party_package():
    script = (
        "import sys; before = set(sys.modules); import flakewarden.runners.registry;"
        "print(*{name.partition('.')[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in imported if not name.startswith("flakewarden")] == []
