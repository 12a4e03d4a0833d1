"""Which test runner a script starts, directly or through make, package.json, tox, nox or another script."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from flakewarden.setup.fit import makefiles, sessions
from flakewarden.setup.fit.documents import EXPRESSION, read_text, table

MAX_DEPTH = 4  # of scripts that call scripts


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.@:=-])(?:{pattern})(?![\w./@:=-])")


_RUNNERS = {
    "pytest": _words(r"py\.?test|hatch test"),
    "unittest": _words(r"-m unittest|manage\.py test"),
    "jest": _words(r"jest(\.js)?|react-scripts test"),
    "vitest": _words(r"vitest(?! bench)"),
    "playwright": _words(r"playwright test"),
    "mocha": _words(r"_?mocha"),
    "node": _words(r"node( \S+)* --test"),
    "go": _words(r"go test|gotestsum"),
    "nextest": _words(r"nextest r(un)?"),
    "cargo": _words(r"(cargo|cross)( \+\S+)?( hack| miri)? test"),
    "maven": _words(r"mvnw?( \S+)* (test|verify|package|install)"),
    "gradle": _words(r"gradlew?( \S+)* \S*(test|Test|check|build)"),
    "dotnet": _words(r"dotnet test"),
    "other": _words(r"rspec|phpunit|ctest|ginkgo|(bazel|bazelisk|swift|mix|deno|bun|rake|rails|richgo) test"),
}
_RUNS_NO_TESTS = re.compile(
    r"^\W*(echo|printf|which|grep|cat|rm|mkdir)\b"
    r"|\b(pip3?|pipx|npm|pnpm|yarn|uv|go|cargo|apt|apt-get|brew|conda|mamba|poetry)( pip| tool| -\S+)*"
    r" (b?install|add|i|get|show|sync|ls|list)\b"
    r"|--(version|no-run|notest|install-only|collect-only)\b|-DskipTests|-Dmaven\.test\.skip|-x test\b"
)
_PACKAGE_OPTION = re.compile(r"--(with|group|extra|from|spec) \S+")
_SESSION_TOOL = _words("tox|nox")
_CONTAINER = _words(r"(docker|podman)([ -]compose)?( \S+)* (run|exec)")
_MAKE = _words(r"make|\$[({]MAKE[)}]")
_PACKAGE_MANAGER = _words("npm|pnpm|yarn|bun")
_FOLDER_OPTION = re.compile(r"(?:^cd|\s-C|\s--prefix|\s--dir|\s--cwd)[ =](\S+)")
_WORKSPACES = re.compile(r"\s(-r|--recursive|--filter|-F|-w|--workspaces?|-ws|workspaces?)\b")


@dataclass(frozen=True)
class Invocation:
    runner: str
    through: tuple[str, ...] = ()  # such as ("make", "tox"), outermost first
    context: str = ""  # the text of the scripts on the way
    is_downstream: bool = False  # a nox session runs it on another repository's code


def invocations(script: str, folder: Path, depth: int = 0) -> Iterator[Invocation]:
    for command in _commands(script):
        if _RUNS_NO_TESTS.search(command):
            continue
        moved = _FOLDER_OPTION.search(command)
        here = folder / moved[1].strip("\"'") if moved else folder
        if command.startswith("cd "):
            folder = here
            continue
        container = ("docker",) if _CONTAINER.search(command) else ()
        for found in _of_command(_PACKAGE_OPTION.sub("", command), here, depth):
            yield replace(found, through=container + found.through, context=f"{script}\n{found.context}")


def _commands(script: str) -> list[str]:
    script = EXPRESSION.sub("$EXPRESSION", script).replace("\\\n", " ")
    script = re.sub(r"(?m)(^|\s)#.*", "", script)
    return [" ".join(command.split()) for command in re.split(r"&&|[\n;|]", script) if command.strip()]


def _of_command(command: str, folder: Path, depth: int) -> list[Invocation]:
    if tool := _SESSION_TOOL.search(command):
        return _of_sessions(tool[0], command, folder)
    called = _called_scripts(command, folder) if depth < MAX_DEPTH else ()
    inner = [
        replace(found, through=(tool, *found.through))
        for tool, script, where in called
        for found in invocations(script, where, depth + 1)
    ]
    return inner or [Invocation(name) for name, words in _RUNNERS.items() if words.search(command)]


def _of_sessions(tool: str, command: str, folder: Path) -> list[Invocation]:
    if not sessions.may_run_tests(command):
        return []
    settings = sessions.settings(tool, folder)
    runner = "unittest" if "unittest" in settings and "pytest" not in settings else "pytest"
    return [Invocation(runner, (tool,), settings, sessions.is_downstream(command, settings))]


def _called_scripts(command: str, folder: Path) -> Iterator[tuple[str, str, Path]]:
    """The tool, the script that it runs, and where."""
    if make := _MAKE.search(command):
        for recipe in makefiles.recipes(folder, command[make.end() :].split()):
            yield "make", recipe, folder
    elif manager := _PACKAGE_MANAGER.search(command):
        packages = [folder / "package.json"]
        if _WORKSPACES.search(command):
            nested = sorted([*folder.glob("*/package.json"), *folder.glob("[!.]*/*/package.json")])
            packages = [path for path in nested if "node_modules" not in path.parts]
        for package in packages:
            scripts = _package_scripts(package)
            names = [word.strip("\"'") for word in command[manager.end() :].split()]
            if name := next((name for name in names if name in scripts), None):
                yield manager[0], str(scripts[name]), package.parent
    else:
        program = re.sub(r"^(\w+=\S* )*((ba)?sh (-\w+ )*)?", "", command).partition(" ")[0]
        script = read_text(folder / program)
        if program.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", script):
            yield "a script", script, folder


def _package_scripts(path: Path) -> dict[str, object]:
    try:
        return table(table(json.loads(read_text(path))).get("scripts"))
    except ValueError:
        return {}
