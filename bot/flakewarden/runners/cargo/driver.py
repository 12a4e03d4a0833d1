"""Steers `cargo nextest run` with a filterset."""

import json
import re
import subprocess
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from flakewarden.model.identity import TestId
from flakewarden.runners.arguments import split_at, take
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach
from flakewarden.runners.project_report import collect_report, expect_report

_FAIL_FAST_FLAGS = {"--fail-fast", "--ff", "--no-fail-fast", "--nff", "--max-fail", "--no-run"}
_SPECIAL = re.compile(r"[^\w:-]")


class NextestDriver(Driver):
    name = "nextest"

    def recognises(self, command: Sequence[str]) -> bool:
        return any(pair in (("nextest", "run"), ("nextest", "r")) for pair in pairwise(command))

    def launch(self, plain: Launch, orders: Orders) -> Launch:
        if not self.recognises(plain.command):
            raise OutOfReach(
                "nextest takes its orders as arguments, so the command must be `cargo nextest run …`"
            )
        words, for_tests = split_at(plain.command, ["--"])
        workspace = _workspace(words, plain.environ)
        binaries = set(_binary_ids(workspace))
        if orders.only is not None:
            _, words = take(_narrowed(words, _any_of(orders.only, binaries)), "--retries", "--no-tests")
            words += ["--retries=0", "--no-tests=pass"]
        elif orders.skip:
            words = _narrowed(words, f"not ({_any_of(orders.skip, binaries)})")
        # By default nextest stops at a failure, and a run that is cut short cannot be forgiven.
        if orders.may_forgive and _FAIL_FAST_FLAGS.isdisjoint(word.partition("=")[0] for word in words):
            words.append("--no-fail-fast")
        if orders.wants_report:
            words += _asking_for_report(words, Path(workspace["workspace_root"]), plain.environ, orders)
        return Launch([*words, *for_tests], plain.environ)

    def finish(self, orders: Orders) -> None:
        collect_report(orders)


def _workspace(words: Sequence[str], environ: Mapping[str, str]) -> Any:
    manifests = [f"--manifest-path={path}" for path in take(words, "--manifest-path")[0]]
    question = ["cargo", "metadata", "--no-deps", "--format-version=1", *manifests]
    try:
        return json.loads(subprocess.run(question, env=environ, capture_output=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise OutOfReach("`cargo metadata` fails here") from error


def _binary_ids(workspace: Any) -> Iterator[str]:
    for package in workspace["packages"]:
        for target in package["targets"]:
            match target["kind"]:
                case ["test"]:
                    yield f"{package['name']}::{target['name']}"
                case ["bin" | "bench" | "example" as kind]:
                    yield f"{package['name']}::{kind}/{target['name']}"
                case kinds if kinds != ["custom-build"]:
                    yield package["name"]


def _any_of(tests: Sequence[TestId], binaries: set[str]) -> str:
    """nextest refuses a binary that it does not know."""
    known = [test for test in tests if test.suite in binaries]
    terms = [f"(binary_id(={test.suite}) & test(={_escaped(test.name)}))" for test in known]
    return " | ".join(terms) or "none()"


def _escaped(name: str) -> str:
    return _SPECIAL.sub(lambda found: rf"\u{{{ord(found[0]):x}}}", name)


def _narrowed(words: Sequence[str], filterset: str) -> list[str]:
    """nextest would run what any one of several filtersets chooses."""
    apart = [part for word in words for part in (("-E", word[2:]) if re.match("-E[^=]", word) else (word,))]
    own, words = take(apart, "-E", "--filterset", "--filter-expr")
    chosen = " | ".join(f"({text})" for text in own) or "all()"
    return [*words, f"--filterset=({chosen}) & ({filterset})"]


def _asking_for_report(
    words: Sequence[str], root: Path, environ: Mapping[str, str], orders: Orders
) -> list[str]:
    """The flags for that. The project's own `junit.path` outranks a tool's."""
    config_file = [root / ".config/nextest.toml", *map(Path, take(words, "--config-file")[0])][-1]
    profile = [environ.get("NEXTEST_PROFILE") or "default", *take(words, "-P", "--profile")[0]][-1]
    try:
        config = tomllib.loads(config_file.read_text("utf-8-sig")) if config_file.is_file() else {}
    except ValueError as error:
        raise OutOfReach(f"{config_file} cannot be read ({error})") from error
    if path := _junit_path(config.get("profile", {}), profile):
        expect_report(root / config.get("store", {}).get("dir", "target/nextest") / profile / path, orders)
        return []
    ours = orders.folder / "nextest.toml"
    report = json.dumps(str(orders.reports / "junit.xml"), ensure_ascii=False)
    ours.write_text(f"[profile.default.junit]\npath = {report}\n", encoding="utf-8")
    return [f"--tool-config-file=flakewarden:{ours}"]


def _junit_path(profiles: dict[str, Any], name: str) -> str:
    others = dict(profiles)
    profile = others.pop(name, {})
    if path := profile.get("junit", {}).get("path"):
        return str(path)
    return _junit_path(others, profile.get("inherits", "default")) if name != "default" else ""
