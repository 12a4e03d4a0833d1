"""`gate` around the real Go toolchain."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from flakewarden.runners.go.launcher import package_names, within
from tests.gate.build import GUARD, guard_against_cold, told_to_bot
from tests.needs import need

CART = """\
package cart

import ("os"; "testing")

func TestCrash(t *testing.T) { os.Exit(3) }
func TestSlow(t *testing.T)  { t.Fatal("the command skips this") }
func TestBug(t *testing.T)   { if os.Getenv("BUG") != "" { t.Fatal("wrong total") } }
func TestAPI(t *testing.T) {
	t.Run("sound", func(t *testing.T) {})
	t.Run("hangs (twice)", func(t *testing.T) { os.Exit(3) })
	t.Run("cold [cache]", func(t *testing.T) {
		if os.Mkdir("warm", 0o700) == nil { t.Fatal("timed out") }
	})
	if os.Getenv("BUG") != "" { t.Fail() }
}
"""
MAIL = 'package mail\n\nimport "testing"\n\nfunc TestCrash(t *testing.T) {}\n'
COLD = "TestAPI/cold_[cache]"


def entry(name, package="cart", **fields):
    return {"suite": f"shop.test/{package}", "name": name, **fields}


SKIPS = [entry(name, action="skip") for name in ("TestCrash", "TestAPI/hangs_(twice)", "TestGone")]
STALE = entry("TestAPI", "gone", action="skip")


@pytest.fixture(autouse=True)
def module(tmp_path):
    files = {"go.mod": "module shop.test\n\ngo 1.20\n", "cart/cart_test.go": CART, "mail/mail_test.go": MAIL}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)


@pytest.fixture
def go_gate(gate):
    need(shutil.which("go"), "Go is not installed")

    return partial(gate, reports=[], output=Path("out.xml"))


@pytest.mark.parametrize("command", [["go", "test"], ["gotestsum", "--jsonfile", "own.json", "--"]])
def test_tests_are_skipped_and_retried_in_their_own_package_only(go_gate, command):
    need(shutil.which(command[0]), f"{command[0]} is not installed")
    go_gate(["go", "test", "-run", "TestAPI/cold", "./cart"])
    verdict = go_gate(
        [*command, "-skip", "TestSlow", "-coverprofile", "cover.out", "./..."],
        *SKIPS,
        STALE,
        entry(COLD, guard=guard_against_cold("cart/warm")),
    )
    assert (verdict.passed, verdict.warnings) == (True, [])
    assert told_to_bot("out.xml") == {
        "TestAPI (shop.test/cart)": (0, 1),
        "TestAPI/sound (shop.test/cart)": (1, 0),
        f"{COLD} (shop.test/cart)": (1, 1),
        "TestBug (shop.test/cart)": (1, 0),
        "TestCrash (shop.test/mail)": (1, 0),
    }
    if "own.json" in command:
        assert "TestBug" in {
            json.loads(line).get("Test") for line in Path("own.json").read_text().splitlines()
        }


def test_a_bug_in_a_muted_test_is_caught_through_a_script(go_gate):
    script = ["sh", "-c", "go test -json -run 'Bug|Crash' ./cart > test.json"]
    verdict = go_gate(
        script,
        *SKIPS,
        entry("TestBug", guard=GUARD),
        runner="go",
        reports=["test.json"],
        environ={"BUG": "1"},
    )
    assert [test.name for test in verdict.failed] == ["TestBug"]
    assert verdict.problems == []
    assert told_to_bot("out.xml") == {"TestBug (shop.test/cart)": (0, 3)}


def test_disabled_tests_are_repeated_once_a_run_within_the_commands_own_choice(go_gate):
    listed = [entry(COLD), entry("TestSlow"), entry("TestAPI/gone"), STALE]
    verdict = go_gate(
        ["go", "test", "-count=5", "-run=API|Crash", "./..."], *listed, rerun_disabled=True, repeat=2
    )
    assert verdict.passed
    assert told_to_bot("out.xml") == {f"{COLD} (shop.test/cart)": (1, 1)}


@pytest.mark.parametrize("bug", ["", "1"])
def test_a_parents_silent_failure_does_not_hide_behind_its_muted_subtest(go_gate, bug):
    verdict = go_gate(["go", "test", "-run=API", "./cart"], *SKIPS, entry(COLD), environ={"BUG": bug})
    assert verdict.failed == (
        {("shop.test/cart", "TestAPI"): "it fails without its forgiven tests too"} if bug else {}
    )
    assert (("shop.test/cart", COLD) in verdict.forgiven, verdict.problems) == (True, [])


LEAKY = """\
package mail

import ("os"; "testing")

var leaked bool

func TestMain(m *testing.M) {
	if m.Run() != 0 || leaked { os.Exit(1) }
}
func TestSend(t *testing.T) { leaked = os.Getenv("BUG") != "" }
func TestCold(t *testing.T) { t.Fatal("timed out") }
"""


@pytest.mark.parametrize("bug", ["", "1"])
def test_a_packages_own_check_does_not_hide_behind_its_muted_test(go_gate, bug):
    Path("mail/leak_test.go").write_text(LEAKY)
    verdict = go_gate(["go", "test", "./mail"], entry("TestCold", "mail"), environ={"BUG": bug})
    assert [test.suite for test in verdict.failed] == (["shop.test/mail"] if bug else [])
    assert (verdict.passed, list(verdict.forgiven)) == (not bug, [("shop.test/mail", "TestCold")])


def test_repeats_stop_a_script_at_the_runner_that_has_the_test(go_gate):
    need(shutil.which("gotestsum"), "gotestsum is not installed")
    Path("ci").write_text("gotestsum --rerun-fails=1 --packages ./mail && touch published")
    verdict = go_gate(["sh", "ci"], entry("TestCrash", "mail"), runner="go", rerun_disabled=True, repeat=1)
    assert (verdict.passed, Path("published").exists()) == (True, False)
    assert told_to_bot("out.xml") == {"TestCrash (shop.test/mail)": (1, 0)}


def test_each_gotestsum_of_a_script_is_heard(go_gate):
    need(shutil.which("gotestsum"), "gotestsum is not installed")
    go_gate(["sh", "-c", "gotestsum -- -count=1 ./mail && gotestsum -- -run Bug ./cart"], runner="go")
    assert told_to_bot("out.xml").keys() == {"TestCrash (shop.test/mail)", "TestBug (shop.test/cart)"}


def test_a_command_with_its_own_exec_is_left_alone(go_gate):
    verdict = go_gate(["go", "test", "-exec=env", "-n", "./mail"], *SKIPS)
    assert "go test has an -exec of its own" in verdict.warnings[0]
    assert not verdict.skipped


@pytest.mark.parametrize(
    ("chosen", "patterns"),
    [
        ("", ["^TestA$", "^TestB$/^x$"]),
        ("^(TestA|TestC)$", ["^TestA$"]),
        ("A/[|/]|B/y", ["^TestA$/[|/]"]),
        ("/x", ["^TestA$/x", "^TestB$/^x$"]),
    ],
)
def test_a_repeat_stays_within_the_commands_own_run_flag(chosen, patterns):
    assert within(chosen, ["TestB/x", "TestA"]) == patterns


def test_a_package_belongs_to_the_nearest_module(tmp_path):
    (tmp_path / "mail/go.mod").write_text('// module old\r\nmodule "shop.test/post/v2" // moved\r\n')
    assert package_names(tmp_path / "mail/smtp") == ["shop.test/post/v2/smtp", "smtp"]
    assert package_names(tmp_path / "cart") == ["shop.test/cart", "cart"]


def test_the_short_names_in_gotestsums_log_are_skipped_and_forgiven_in_their_own_package(go_gate):
    failing = 'package %s\n\nimport "testing"\n\nfunc TestCrash(t *testing.T) { t.Fail() }\n'
    Path("shop_test.go").write_text(failing % "shop")
    Path("mail/mail_test.go").write_text(failing % "mail")
    at_root = {"suite": ".", "name": "TestCrash", "from_log": True}
    skipped = at_root | {"suite": "cart", "action": "skip"}

    verdict = go_gate(["go", "test", "-run=TestCrash", "./..."], at_root, skipped)

    assert list(verdict.forgiven) == [("shop.test", "TestCrash")]
    assert (list(verdict.failed), verdict.problems) == ([("shop.test/mail", "TestCrash")], [])
