"""`gate` around the real cargo-nextest."""

import shutil
from pathlib import Path

import pytest

from tests.gate.build import GUARD, guard_against_cold, told_to_bot
from tests.needs import need

CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """
        #[test] fn crash() { std::process::abort() }
        #[test] fn slow() { panic!("the command leaves this out") }
        #[test] fn sound() {}
        mod cart { #[test] fn cold() { assert!(std::fs::create_dir("warm").is_err(), "timed out") } }
    """,
    "tests/mail.rs": "#[test] fn crash() {}",
}
LISTED = [
    {"suite": "shop", "name": "crash", "action": "skip"},
    {"suite": "shop", "name": "gone (a, b)", "action": "skip"},
    {"suite": "shop::gone", "name": "sound", "action": "skip"},
    {"suite": "shop", "name": "cart::cold", "guard": GUARD},
]
NEXTEST = ["cargo", "nextest", "run", "-j1", "-E", "not test(slow)"]


@pytest.fixture
def nextest_gate(gate, tmp_path):
    need(shutil.which("cargo-nextest"), "cargo-nextest is not installed. Run .ci/install-runners.")
    for name, text in CRATE.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return lambda *arguments, **options: gate(*arguments, reports=[], output=Path("out.xml"), **options)


def test_tests_are_skipped_and_retried_and_the_projects_own_report_is_kept(nextest_gate):
    Path(".config").mkdir()
    Path(".config/nextest.toml").write_text('[profile.ci]\njunit.path = "own.xml"\n')
    nextest_gate([*NEXTEST, "cold"])
    *skipped, cold = LISTED
    verdict = nextest_gate([*NEXTEST, "--profile", "ci"], *skipped, cold | {"guard": guard_against_cold()})
    assert (verdict.passed, verdict.warnings) == (True, [])
    assert told_to_bot("out.xml") == {
        "cart::cold (shop)": (1, 1),
        "crash (shop::mail)": (1, 0),
        "sound (shop)": (1, 0),
    }
    assert told_to_bot("target/nextest/ci/own.xml")["cart::cold (shop)"] == (0, 1)


def test_disabled_tests_are_repeated_with_no_configuration(nextest_gate):
    verdict = nextest_gate([*NEXTEST, "--retries", "3"], *LISTED, rerun_disabled=True, repeat=2)
    assert verdict.passed
    assert told_to_bot("out.xml") == {"cart::cold (shop)": (1, 1), "crash (shop)": (0, 2)}
