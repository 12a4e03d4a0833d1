import errno
import json
import tempfile

import pytest

from flakewarden.reports import limits
from tests.reports.build import (
    FAILURE,
    case,
    ctrf,
    element,
    go_log,
    properties,
    read,
    suite,
    trx,
    trx_result,
    zipped,
)

LONG = "x" * 100_000
MANY = range(20)
WITH_LONG_NAMES = {
    "name": suite(*(case(f"{n}{LONG}") for n in MANY)),
    "class": suite(*(case(n, classname=LONG) for n in MANY)),
    "one suite for many": suite(*(case(n, classname="") for n in MANY), name=LONG),
    "empty suites": element("testsuites", *(suite(name=f"{n}{LONG}") for n in MANY)),
    "file": suite(*(case(n, FAILURE, file=LONG) for n in MANY)),
    "property": suite(properties({f"{n}{LONG}": "" for n in MANY})),
    "platform": suite(*(properties({"flakewarden.platforms": f"{n}{LONG}"}) for n in MANY)),
    "wide": suite(*(case(f"{n}\N{PILE OF POO}{LONG[:20_000]}") for n in MANY)),
    "ctrf": ctrf(*({"name": f"{n}{LONG}", "status": "passed"} for n in MANY)),
    "trx": trx(*(trx_result(f"{n}{LONG}", "Passed") for n in MANY)),
    "trx class": trx(*(trx_result(n, "Passed") for n in MANY)).replace("Shop.Cart", LONG),
    "go": go_log(("pass", "TestA"), *(("run", f"Test{n}{LONG}") for n in MANY)),
}


@pytest.mark.parametrize("where", WITH_LONG_NAMES)
def test_very_long_names_are_refused_wherever_they_stand(where, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LONG_NAME_BYTES", limits.MIB)
    report = read(WITH_LONG_NAMES[where])
    assert report.incomplete
    assert "1 MiB of very long names" in report.warnings[0]
    assert sum(len("".join(test)) for test in [*report.passed, *report.results]) <= limits.MIB


def test_one_very_long_parameter_costs_a_job_nothing():
    report = read(suite(case(f"test_upload[{LONG * 10}]"), case("test_other")))
    assert (report.size, report.incomplete) == (2, False)


def test_the_names_of_all_a_jobs_files_count_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NAME_BYTES", limits.MIB)
    files = [suite(*(case(f"{file} {n} {LONG[:3000]}") for n in range(200))) for file in range(3)]
    assert not read(files[0]).incomplete
    assert "1 MiB of names for one job" in read(*files).warnings[0]


def test_past_the_limit_a_failure_keeps_its_shape_and_the_start_of_its_text(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARS", 5000)
    failure = element("failure", "a line of the trace\n" * 150, message="KeyError: 'row'")
    report = read(suite(case("first", failure), case("second", failure)))
    first, second = report.results.values()
    assert second.message == first.message[: limits.SHORT_TEXT_CHARS] != first.message
    assert (second.shape, report.incomplete) == (first.shape, False)


@pytest.mark.parametrize("start", ["", json.dumps(LONG * 30) + ","], ids=["at once", "after a string"])
@pytest.mark.parametrize("part", ["{},", "[],"])
@pytest.mark.parametrize(
    "sample",
    [ctrf({"name": "a", "status": "passed", "extra": 7}), go_log(("pass", "TestA"), ("output", "", 7))],
    ids=["ctrf", "go"],
)
def test_json_of_countless_parts_is_refused_before_it_is_decoded(sample, part, start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_PARTS", 1000)
    report = read(sample.replace("7", f"[{start}{part * 400_000}0]"))
    assert "1,000 JSON values inside one" in report.warnings[0]


def test_commas_in_a_long_string_and_the_tests_after_it_are_not_its_parts(monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_PARTS", 1000)
    long = {"name": "long", "status": "passed", "stdout": ['{"a": [1, 2]}, \\' * 150_000]}
    report = read(ctrf(long, *({"name": f"test {n}", "status": "passed"} for n in range(3000))))
    assert (report.size, report.warnings) == (3001, [])


def test_a_tag_of_countless_attributes_is_refused_before_it_is_parsed():
    attributes = "".join(f'a{n}="" ' for n in range(450_000))
    report = read(suite(case("first"), f"<testcase {attributes}/>"))
    assert (report.size, "200,000 attributes" in report.warnings[0]) == (1, True)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.ENOENT])
def test_a_full_temporary_folder_is_not_taken_for_a_damaged_report(code, monkeypatch):
    def full():
        raise OSError(code, "No room")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(OSError, match="No room"):
        read(zipped({"inner.zip": zipped({"junit.xml": suite(case("a"))})}))
