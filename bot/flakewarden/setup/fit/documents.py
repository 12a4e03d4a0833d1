"""Reads and writes workflow YAML, so that `on`, `3.10` and `"3.10"` each come out as they went in."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from flakewarden.decoding import as_text

Table = dict[str, Any]

EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}", re.DOTALL)

_MAX_SCRIPT_BYTES = 1 << 20


class UnreadableError(Exception):
    """The message says why, as a clause."""


class Quoted(str):
    """Text, whatever it looks like. GitHub takes the type of any other scalar from its look."""


def load(path: Path) -> Table:
    try:
        document = yaml.load(as_text(path.read_bytes()), _Loader)
    except OSError as error:
        raise UnreadableError(error.strerror) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnreadableError(f"line {line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise UnreadableError("it is not YAML") from None
    return table(document)


def read_text(path: Path) -> str:
    """Empty for what is no script, as any word of a command may be tried."""
    try:
        is_script = path.is_file() and path.stat().st_size < _MAX_SCRIPT_BYTES
        return as_text(path.read_bytes()).replace("\r\n", "\n") if is_script else ""
    except OSError:
        return ""


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)


def table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """Many keys take one value or a list."""
    return list(value) if isinstance(value, list | dict) else [value] if value else []


def text_of(value: object) -> str:
    """All its keys and scalars, a line each, to search in."""
    if isinstance(value, dict):
        return "\n".join(f"{key}: {text_of(inner)}" for key, inner in value.items())
    return "\n".join(map(text_of, value)) if isinstance(value, list) else str(value)


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """With every scalar changed. A bare `if` is marked as the expression that it is."""
    if isinstance(value, dict):
        return {
            key: rewritten(_marked(inner) if key == "if" else inner, change) for key, inner in value.items()
        }
    return [rewritten(inner, change) for inner in value] if isinstance(value, list) else change(value)


def _marked(condition: object) -> object:
    is_bare = isinstance(condition, str) and "inputs." in condition and "${{" not in condition
    return f"${{{{ {condition} }}}}" if is_bare else condition


class _Loader(yaml.BaseLoader):
    def construct_scalar(self, node: Any) -> str:
        return Quoted(node.value) if node.style else str(node.value)


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else '"' if isinstance(text, Quoted) else None
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(Quoted, _Dumper.represent_text)
