"""Which test runner a script starts, directly or through make, package.json, tox, nox or another script."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from flakewarden.decoding import as_text
from flakewarden.setup.fit.documents import EXPRESSION, table

TOX_FILES = ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml")

_MAX_DEPTH = 4
_MAX_BYTES = 1 << 20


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
    "other": _words(r"rspec|phpunit|ctest|ginkgo|(bazel|bazelisk|swift|mix|deno|bun|rake|rails) test"),
}
_RUNS_NO_TESTS = re.compile(
    r"^\W*(echo|printf|which|grep|cat|rm|mkdir)\b"
    r"|\b(pip3?|pipx|npm|pnpm|yarn|uv|go|cargo|apt|apt-get|brew|conda|mamba|poetry)( pip| tool| -\S+)*"
    r" (b?install|add|i|get|show|sync|ls|list)\b"
    r"|--(version|no-run|notest|install-only|collect-only)\b|-DskipTests|-Dmaven\.test\.skip|-x test\b"
)
_PACKAGE_OPTION = re.compile(r"--(with|group|extra|from|spec) \S+")
_SESSION_TOOL = _words("tox|nox")
_SESSIONS = re.compile(r"\s(?:-[efst]|--sessions?)[ =]?(\S+)")
_OTHER_SESSION = re.compile(
    r"lint|typ(e|ing)|mypy|pyright|docs?\b|style|format|fmt|flake8|ruff|pre-commit|build"
)
_CONTAINER = _words(r"(docker|podman)([ -]compose)?( \S+)* (run|exec)")
_MAKE = _words(r"make|\$[({]MAKE[)}]")
_PACKAGE_MANAGER = _words("npm|pnpm|yarn|bun")
_FOLDER_OPTION = re.compile(r"(?:^cd|\s-C|\s--prefix|\s--dir|\s--cwd)[ =](\S+)")
_WORKSPACES = re.compile(r"\s(-r|--recursive|--filter|-F|-w|--workspaces?|-ws|workspaces?)\b")


@dataclass(frozen=True)
class Invocation:
    runner: str
    command: str  # the one that names the runner
    through: tuple[str, ...] = ()  # such as ("make", "tox"), outermost first
    context: str = ""  # the text of the scripts on the way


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


def read_text(path: Path) -> str:
    """Empty for what is no script, as any word of a command may be tried."""
    try:
        is_script = path.is_file() and path.stat().st_size < _MAX_BYTES
        return as_text(path.read_bytes()).replace("\r\n", "\n") if is_script else ""
    except OSError:
        return ""


def _commands(script: str) -> list[str]:
    script = EXPRESSION.sub("$EXPRESSION", script).replace("\\\n", " ")
    script = re.sub(r"(?m)(^|\s)#.*", "", script)
    return [" ".join(command.split()) for command in re.split(r"&&|[\n;|]", script) if command.strip()]


def _of_command(command: str, folder: Path, depth: int) -> list[Invocation]:
    if tool := _SESSION_TOOL.search(command):
        return _of_sessions(tool[0], command, folder)
    called = _called_scripts(command, folder) if depth < _MAX_DEPTH else ()
    inner = [
        replace(found, through=(tool, *found.through))
        for tool, script, where in called
        for found in invocations(script, where, depth + 1)
    ]
    return inner or [Invocation(name, command) for name, words in _RUNNERS.items() if words.search(command)]


def _of_sessions(tool: str, command: str, folder: Path) -> list[Invocation]:
    chosen = [name for names in _SESSIONS.findall(command) for name in names.split(",")]
    if chosen and all(_OTHER_SESSION.search(name) for name in chosen):
        return []
    settings = "\n".join(
        read_text(folder / name) for name in (TOX_FILES if tool == "tox" else ["noxfile.py"])
    )
    runner = "unittest" if "unittest" in settings and "pytest" not in settings else "pytest"
    return [Invocation(runner, command, (tool,), settings)]


def _called_scripts(command: str, folder: Path) -> Iterator[tuple[str, str, Path]]:
    """The tool, the script that it runs, and where."""
    if make := _MAKE.search(command):
        for recipe in _recipes(read_text(folder / "Makefile"), command[make.end() :].split()):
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


def _recipes(makefile: str, arguments: list[str]) -> Iterator[str]:
    """Of the targets among the arguments, and of what they depend on."""
    variables = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]*=[ \t]*(.*)", makefile))
    makefile = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), makefile)
    rules = re.findall(
        r"(?m)^([\w./ -]+):(?!=)(.*)((?:\n(?:\t.*|(?:ifn?eq|ifn?def|else|endif).*))*)", makefile
    )
    wanted = set(arguments) or {next((names for names, *_ in rules if not names.startswith(".")), "")}
    for _ in range(_MAX_DEPTH):
        chosen = [(needs, recipe) for names, needs, recipe in rules if wanted & set(names.split())]
        wanted |= {name for needs, _ in chosen for name in needs.partition("#")[0].split()}
    for _, recipe in chosen:
        yield re.sub(r"(?m)^\t[@+-]*", "", recipe)
