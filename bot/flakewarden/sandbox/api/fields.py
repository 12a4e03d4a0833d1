"""The JSON object that a write sends, checked as it is read."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, TypeVar

from ..messages import Refusal

T = TypeVar("T")


def invalid(field: str, problem: str, code: str = "invalid") -> Refusal:
    error = {"field": field, "code": code, "message": f"{field} {problem}"}
    return Refusal(422, "Validation Failed", errors=[error])


def parse_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError as error:
        raise Refusal(400, "Problems parsing JSON") from error


class Fields:
    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise Refusal(422, "Invalid request: an object was expected.")
        self.values: dict[str, Any] = values

    def get(self, name: str, kind: type[T]) -> T | None:
        value = self.values.get(name)
        if value is None or isinstance(value, kind):
            return value
        raise invalid(name, f"is not of type {kind.__name__}")

    def text(self, name: str, *, limit: int | None = None) -> str | None:
        value = self.get(name, str)
        if value and limit and len(value) > limit:
            raise invalid(name, f"is too long (maximum is {limit} characters)")
        return value

    def required(self, name: str, *, limit: int | None = None) -> str:
        value = self.text(name, limit=limit)
        if not value or value.isspace():
            raise invalid(name, "can't be blank", "missing_field")
        return value

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.text(name)
        if value is not None and value not in choices:
            raise invalid(name, f"is not one of {', '.join(choices)}")
        return value
