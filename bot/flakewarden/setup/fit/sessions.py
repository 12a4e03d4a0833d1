"""tox and nox, which run the tests in environments of their own."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from flakewarden.setup.fit.documents import read_text

# In the order in which tox looks, each with what shows that it holds tox's settings.
_TOX_FILES = {"tox.ini": "", "setup.cfg": "[tox:tox]", "pyproject.toml": "[tool.tox", "tox.toml": ""}
_TOML_SECTIONS = {"pyproject.toml": "tool.tox.env_run_base", "tox.toml": "env_run_base"}
_PASSED = ("FLAKEWARDEN_*", "GITHUB_EVENT_PATH", "GITHUB_WORKSPACE", "PYTEST_ADDOPTS", "PYTHONPATH")

_CHOICE = re.compile(r"\s(?:-[efst]|--sessions?)[ =]?(\S+)")
_NO_TESTS = re.compile(
    r"lint|typ(e|ing)|mypy|pyright|docs?\b|changelog|style|format|fmt|flake8|ruff|pre-commit|build"
)
_FETCHES_AND_ENTERS = re.compile(r"(?s)(git[\W_]{1,4}clone|extractall).*\.(cd|chdir)\(")
_FUNCTION = re.compile(r"(?ms)^def (\w+)(.*?)(?=^[^\s)]|\Z)")


def may_run_tests(command: str) -> bool:
    chosen = _chosen(command)
    return not chosen or not all(map(_NO_TESTS.search, chosen))


def settings(tool: str, folder: Path) -> str:
    return "\n".join(read_text(folder / name) for name in (_TOX_FILES if tool == "tox" else ["noxfile.py"]))


def is_downstream(command: str, noxfile: str) -> bool:
    """Whether every session that the command may choose fetches other code, and then enters a folder."""
    names = [name.strip("\"'").partition("(")[0] for name in _chosen(command)]
    patterns = [re.sub(r"\$\{?\w+\}?", "*", name) for name in names]
    bodies = [
        body
        for name, body in _FUNCTION.findall(noxfile)
        if any(fnmatch(name, pattern) for pattern in patterns)
    ]
    return bool(bodies) and all(map(_FETCHES_AND_ENTERS.search, bodies))


def _chosen(command: str) -> list[str]:
    return [name for names in _CHOICE.findall(command) for name in names.split(",")]


class PassEnv(NamedTuple):
    """tox hides every variable that its `pass_env` does not name."""

    file: str
    section: str

    @classmethod
    def of(cls, folder: Path) -> "PassEnv":
        for file, mark in _TOX_FILES.items():
            if (text := read_text(folder / file)) and mark in text:
                is_toml = file in _TOML_SECTIONS and "legacy_tox_ini" not in text
                return cls(file, _TOML_SECTIONS[file] if is_toml else "testenv")
        return cls("tox.ini", "testenv")

    @property
    def override(self) -> str:
        """For TOX_OVERRIDE."""
        return f"{self.section}.pass_env+={','.join(_PASSED)}"

    @property
    def note(self) -> str:
        quoted = ", ".join(f'"{name}"' for name in _PASSED)
        value = ", ".join(_PASSED) if self.section == "testenv" else f"[{quoted}]"
        return (
            "TOX_OVERRIDE does not reach tox 3, or an environment with a pass_env of its own. There, add the "
            f"variables by hand. It stands for this in {self.file}:\n"
            f"  [{self.section}]\n  pass_env = {value}"
        )
