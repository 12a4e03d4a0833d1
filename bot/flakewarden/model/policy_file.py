"""A policy from the bytes of a TOML file, or a message that says what to mend."""

import tomllib
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, get_args

from pydantic import BaseModel, ValidationError

from flakewarden.decoding import as_text
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

REPOSITORY_POLICY = ".github/flakewarden.toml"
_OPERATORS_KEYS = ("repositories", "schedule", "github", "storage")


def parse_policy(content: bytes, source: str) -> Policy:
    return _validate(_tables(content, source), source)


def override_policy(base: Policy, content: bytes, source: str) -> Policy:
    """`base`, with each key that a repository's own file sets. How the bot runs is not a repository's say."""
    own = _tables(content, source)
    _validate(own, source)
    merged = base.model_dump(by_alias=True, exclude_unset=True)
    for key, value in own.items():
        if key not in _OPERATORS_KEYS:
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return _validate(merged, source)


def _tables(content: bytes, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(as_text(content).replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:  # besides bad syntax: endless digits or brackets
        raise ConfigError(f"{source} is not valid TOML: {error}. Mend that line.") from None


def _validate(tables: dict[str, Any], source: str) -> Policy:
    try:
        return Policy.model_validate(tables)
    except ValidationError as error:
        raise ConfigError(f"{source}: {_explain(error.errors()[0])}") from None


def _explain(error: "ErrorDetails") -> str:
    path = [part for part in error["loc"] if isinstance(part, str)]
    key = ".".join(path)
    if error["type"] == "extra_forbidden":
        return f"unknown key {key}. {_suggest(path)}"
    if error["type"] == "missing":
        return f"{key} is missing. Add it."
    cure = {
        "tuple_type": "write [[platforms]]" if key == "platforms" else 'write a list, such as ["a", "b"]',
        "model_type": f"write a table, [{key}]",
        "string_pattern_mismatch": "use only letters, digits and . _ + -",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").replace("Input should", "it should"))
    return f"{key} cannot be {error['input']!r}: {cure}."


def _suggest(path: list[str]) -> str:
    *tables, word = path
    keys = _keys(Policy)
    beside = [key[-1] for key in keys if list(key[:-1]) == tables]
    if elsewhere := [".".join(key) for key in keys if key[-1] == word]:
        return f"Did you mean {elsewhere[0]}?"
    if nearest := get_close_matches(word, beside, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"The keys there are {', '.join(beside)}."


def _keys(model: type[BaseModel]) -> list[tuple[str, ...]]:
    keys: list[tuple[str, ...]] = []
    for name, field in model.model_fields.items():
        key = field.alias or name
        keys.append((key,))
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                keys += [(key, *below) for below in _keys(inner)]
    return keys
