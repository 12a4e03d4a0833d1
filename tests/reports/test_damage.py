import codecs
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flakewarden.model.results import Outcome
from flakewarden.reports import Source, read_reports
from tests.reports.build import (
    FAILURE,
    attempts,
    case,
    ctrf,
    element,
    go_log,
    only_result,
    read,
    suite,
    trx,
    trx_result,
    zipped,
)

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
SAMPLES = {
    "junit": '<?xml version="1.0" encoding="UTF-8"?>\n' + suite(case("Testé"), "\n", case("TestB", FAILURE)),
    "trx": trx(trx_result("Testé", "Passed"), "\n", trx_result("TestB", "Failed")),
    "ctrf": ctrf({"name": "Testé", "status": "passed"}, {"name": "TestB", "status": "failed"}),
    "go": go_log(("pass", "Testé"), ("run", "TestB"), ("fail", "TestB"), ("fail",)),
}
SAMPLES = {name: text.replace("\\u00e9", "é") for name, text in SAMPLES.items()}
every_format = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_report_reads_the_same_however_it_was_saved(sample, encoding):
    sample = sample.replace(' encoding="UTF-8"', "")
    saved = read(f"\n{sample}\n".replace("\n", "\r\n").encode(encoding))
    assert saved == replace(read(sample), digest=saved.digest)


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("Shift_JIS", "shift_jis"),
        ("UTF-16", "utf-16-le"),
        ("UTF-16", "utf-16-be"),
        ("UTF-16", "utf-8"),
        ("nonsense", "utf-8"),
    ],
)
def test_a_declared_encoding_counts_unless_it_cannot_be_true(declared, actual):
    content = f'<?xml version="1.0" encoding="{declared}"?>' + suite(case("試験"))
    assert read(content.encode(actual)).passed == [("s", "試験")]


def test_a_stray_byte_in_declared_utf8_garbles_no_name():
    text = '<?xml version="1.0" encoding="UTF-8"?>' + suite(
        case("é", "<system-out>@</system-out>"), case("ü")
    )
    content = text.encode().replace(b"@", b"\xff\x81")
    assert read(content).passed == [("s", "é"), ("s", "ü")]


@pytest.mark.parametrize("character", ["\x1b", "&#27;", "&#x1B;", "\0", "&#0;", "&#xD83D;", "\uffff"])
def test_a_character_that_xml_forbids_costs_nothing(character):
    report = read(suite(case("a", element("failure", f"x{character}y")), case("b")))
    assert (attempts(report), report.warnings) == ({"a": (0, 1, 0), "b": (1, 0, 0)}, [])


@pytest.mark.parametrize("shift", range(6))
def test_a_character_may_straddle_two_reads(shift):
    output = element("system-out", " " * shift, "&#27;é" * 20_000)
    assert read(suite(case("a", output))).warnings == []


@pytest.mark.parametrize("name", ["junit", "trx"])
@pytest.mark.parametrize("text", ["make && make test", "at Object.<anonymous>", "1 < 2", "<Text>", "<!-- x"])
def test_text_after_the_root_need_not_be_xml(name, text):
    report = read(f"{SAMPLES[name]}\n{text}\n")
    assert (attempts(report), report.warnings) == ({"Testé": (1, 0, 0), "TestB": (0, 1, 0)}, [])


@pytest.mark.parametrize(
    "rest",
    [
        "&&" + suite(FAILURE),
        "&&" + " " * 70_000 + suite(FAILURE),
        "<!--" + suite(FAILURE),
        '<testsuite name="',
    ],
    ids=["near", "far", "swallowed", "cut"],
)
def test_a_second_report_is_not_lost_in_the_text_after_the_first(rest):
    assert read(element("testsuites", suite(case("a"))) + rest).incomplete


@pytest.mark.parametrize("offset", [0, 70_000])
def test_the_entities_of_html_are_understood(offset):
    failed = '<testcase name="caf&eacute;"><failure>a&nbsp;b</failure></testcase>'
    report = read(suite(" " * offset, failed, case("b")))
    assert (attempts(report), report.warnings) == ({"café": (0, 1, 0), "b": (1, 0, 0)}, [])
    assert only_result(report).message == "a\xa0b"


def test_what_surrounds_the_root_costs_nothing():
    report = read(f'<!-- by hand -->\n<?xml version="1.0"?><!DOCTYPE testsuite>{suite(case("a"))}\nDone.\0')
    assert (report.passed, report.warnings) == ([("s", "a")], [])


def test_no_stored_text_holds_nul_or_half_a_character():
    report = read(ctrf({"name": "a\0\ud800", "suite": "\udfff", "status": "failed", "message": "\0\ud800"}))
    assert list(report.results) == [("\ufffd", "a␀\ufffd")]
    assert only_result(report).message == "␀\ufffd"


@every_format
def test_a_cut_file_keeps_what_precedes_the_cut_and_is_named(sample):
    report = read(sample[: sample.index("TestB") + 2])
    assert ([name for _, name in report.passed], report.incomplete) == (["Testé"], True)
    assert report.warnings[0].startswith("file1 is cut short")


@every_format
def test_no_cut_loses_a_failure_in_silence(sample):
    for length in range(len(sample)):
        report = read(sample[:length])
        outcomes = [result.outcome for result in report.results.values()]
        assert report.warnings or Outcome.FAILED in outcomes, sample[:length]


def test_a_files_own_entity_is_never_expanded():
    report = read(
        '<!DOCTYPE testsuite [<!ENTITY a "secret">]>' + suite(case("a"), case("b", element("failure", "&a;")))
    )
    assert (attempts(report), report.incomplete) == ({"a": (1, 0, 0)}, True)
    assert "undefined entity" in report.warnings[0]


FRAGMENTS = [
    *(text.encode() for text in [*'<>&"{}[],\0\n', "]]>", "<![CDATA[", "&#xD800;", "\\ud800", "\\u0000"]),
    *(f"<{end}{tag}>".encode() for tag in ("testsuite", "testcase", "failure", "Text") for end in ("", "/")),
    *(b"</_>", b"</_><_>", b"<UnitTestResult/>", b"\xff\xff\xff\xff", codecs.BOM_UTF16_LE),
]


@st.composite
def mangled_reports(draw):
    content = draw(st.sampled_from(list(SAMPLES.values()))).encode()
    if draw(st.booleans()):
        content = zipped({"a.xml": content, "b.zip": zipped({"c.xml": content})})
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        patch = draw(st.sampled_from(FRAGMENTS) | st.binary(max_size=4))
        content = content[:start] + patch + content[start + draw(st.sampled_from([0, len(patch), 20])) :]
    return content


@SEEDED
@given(mangled_reports())
def test_any_damage_gives_a_report_that_can_be_stored(content):
    report = read(content)
    tests = [*report.passed, *report.skipped, *report.results]
    texts = [*report.warnings, *map("".join, tests), *(r.message for r in report.results.values())]
    assert len(tests) == len(set(tests))
    assert b"\0" not in "".join(texts).encode()
    assert report.warnings or not report.incomplete


def test_a_banner_before_the_xml_costs_nothing_but_a_log_that_quotes_a_report_is_none(tmp_path):
    for name, test in (("junit.xml", "kept"), ("job.log", "quoted")):
        (tmp_path / name).write_text(
            f'\n> app@1.0 test\n> vitest\n\n<?xml version="1.0"?>\n{suite(case(test))}'
        )
    report = read_reports([Source(tmp_path, "reports")])
    assert ([name for _, name in report.passed], report.warnings) == (["kept"], [])


def test_a_suite_that_counts_failures_but_holds_no_test_leaves_the_results_incomplete():
    assert read(suite(errors=1)).incomplete
    assert not read(suite(errors=0)).incomplete
