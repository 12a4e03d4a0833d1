"""The frame around every runner's reader, and what a log is allowed to prove."""

import random
from pathlib import Path

import pytest

from flakewarden.model.logs import shows_pass
from flakewarden.reports import Source, limits, read_reports

FIXTURES = sorted((Path(__file__).parent / "logs").glob("*.log"))
TOTAL = ("tests.test_cart", "test_total")
START = "===== test session starts =====\n"
RED = f"""{START}collected 2 items
tests/test_cart.py .F [100%]
===== short test summary info =====
FAILED tests/test_cart.py::test_total - assert 1 == 2
===== 1 failed, 1 passed in 0.10s =====
"""
EXIT = "##[error]Process completed with exit code 1.\n"


def step(script, output):
    return f"##[group]Run {script}\n\x1b[36;1m{script}\x1b[0m\nshell: bash\n##[endgroup]\n{output}"


def each_line(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def stamped(text):
    return "\ufeff" + each_line("2026-01-05T10:00:00.1234567Z ", text)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "job.log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_reports([Source(path, path.name)])

    return read


@pytest.mark.parametrize(
    "log",
    [
        RED,
        RED.encode("utf-16"),
        RED.replace("\n", "   \n"),
        RED.rpartition("===== 1 f")[0] + "Results (0.10s):\n         1 passed\n         1 failed",
        stamped(step("pytest", RED + EXIT)).replace("\n", "\r\n"),
        stamped(RED[:-1]).replace("\n", "\n\ufeff"),
        each_line("test\tRun tests\t", stamped(step("pytest", RED))),
        RED.replace("FAILED", "50%\r\x1b[2K\x1b[31mFAILED\x1b[0m"),
        *(
            each_line(it, RED)
            for it in ("apps/a test: ", "@x/a:test: ", "@x/a: ", "web-1  | ", "#9 1.25 ", "[0] ")
        ),
    ],
    ids=range(14),
)
def test_framing_changes_nothing(read, log):
    report = read(log)
    assert (list(report.results), report.incomplete) == ([TOTAL], False)


def test_interleaved_runs_are_read_apart(read):
    a, b = (each_line(f"{name} test: ", RED.replace("cart", name)).splitlines() for name in "ab")
    report = read("\n".join(line for pair in zip(a, b, strict=True) for line in pair))
    assert [test.suite for test in report.results] == ["tests.test_a", "tests.test_b"]
    assert not report.incomplete


@pytest.mark.parametrize("padding", [0, 64 * 1024 + 2**20 - 200])
def test_an_echoed_script_is_no_output_even_across_two_reads(read, padding):
    log = "x\n" * (padding // 2) + f"##[group]Run cat <<END\n{RED}END\nshell: bash\n##[endgroup]\n"
    assert not read(log).log.runs


def test_a_failure_outside_tests_gives_its_step_and_error(read):
    noisy = step("lint", "##[error]a note from a step that passed\n")
    install = step(
        "npm ci", f"fetching\nnpm error 503 Unavailable\nnpm error A complete log of this run\n{EXIT}"
    )
    steps = read(stamped(noisy + install + step("pytest", RED + EXIT))).log.failed_steps
    assert [(it.step, it.in_tests) for it in steps] == [("npm ci", False), ("pytest", True)]
    assert steps[0].error == "npm error 503 Unavailable"


def test_a_log_beside_a_report_does_not_count(tmp_path):
    (tmp_path / "a.log").write_text(stamped(RED))
    assert read_reports([Source(tmp_path, "out")]).results
    (tmp_path / "b.xml").write_text('<testsuite><testcase classname="a" name="b"/></testsuite>')
    report = read_reports([Source(tmp_path, "out")])
    assert (report.files, report.results, report.log) == (1, {}, None)


def test_bad_input_is_named_and_stops_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOG_BYTES", 3 * limits.MIB)
    monkeypatch.setattr(limits, "MAX_ITEM_BYTES", limits.MIB)
    files = {
        "limit of 3 MiB for a log": b"a\n" * 2 * limits.MIB,
        "limit of 1 MiB for one line": b"a" * 2 * limits.MIB,
        "is not text": random.Random(1).randbytes(5000),
        "known test runner": b"12 examples, 1 failure\n",
        "": RED.encode(),
    }
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, content in zip(paths, files.values(), strict=True):
        path.write_bytes(content)
    report = read_reports(Source(path, path.name) for path in paths)
    assert all(words in warning for words, warning in zip(list(files)[:-1], report.warnings, strict=True))
    assert list(report.results) == [TOTAL]


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("tests/test_cart.py .. [100%]\n== 2 passed in 0.1s ==", True),
        ("tests/test_cart.py .\ntests/test_b.py s\n== 1 passed, 1 skipped in 0.1s ==", True),
        ("tests/test_cart.py::test_total PASSED\n== 1 passed, 1 deselected in 0.1s ==", True),
        ("tests/test_cart.py::test_add PASSED\n== 1 passed in 0.1s ==", False),
        ("tests/test_cart.py .s\n== 1 passed, 1 skipped in 0.1s ==", False),
        ("tests/test_b.py ..\n== 2 passed in 0.1s ==", False),
        ("tests/test_cart.py .\n== 1 passed, 1 deselected in 0.1s ==", False),
        ("tests/test_cart.py ..\n== flakewarden ==\n1 muted:\n== 2 passed in 0.1s ==", False),
        ("tests/test_cart.py .F\n== 1 failed, 1 passed in 0.1s ==", False),
        ("tests/test_cart.py ..", False),
    ],
)
def test_a_log_shows_a_pass_only_if_the_test_must_have_run(read, output, shown):
    log = read(START + output).log
    assert shows_pass(log, TOTAL, "pytest") is shown
    assert not shows_pass(log, TOTAL, "jest")


def test_skips_do_not_hide_a_test_that_ran_beside_as_many(read):
    [red] = read(RED.replace("1 passed", "1 passed, 3 skipped")).log.runs
    same, more = (read(f"{5 - skips} passed, {skips} skipped in 0.1s").log for skips in (3, 4))
    assert not shows_pass(same, TOTAL, "pytest")
    assert shows_pass(same, TOTAL, "pytest", failed_in=red)
    assert not shows_pass(more, TOTAL, "pytest", failed_in=red)


def test_a_cached_result_is_no_pass(read):
    log = read("ok  \tshop/a\t(cached)\nok  \tshop/b\t0.01s\n").log
    assert [shows_pass(log, (package, "TestX"), "go") for package in ("shop/a", "shop/b")] == [False, True]


@pytest.mark.parametrize("seed", range(40))
def test_no_mixture_of_logs_breaks_a_reader(read, seed):
    draw = random.Random(seed)
    lines = [line for path in draw.sample(FIXTURES, 3) for line in path.read_text().splitlines()]
    for _ in range(40):
        at, line = draw.randrange(len(lines)), draw.choice(lines)
        cut = draw.randint(0, len(line))
        lines[at : at + draw.randint(0, 3)] = [
            line[:cut] + line[cut : cut + 3] * draw.choice((0, 2000)) + line[cut:]
        ]
    report = read("\n".join(lines[: draw.randint(1, len(lines))]))
    assert report.incomplete == any(not run.complete for run in report.log.runs)
