"""Column types that behave alike on SQLite and PostgreSQL."""

import json
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Any

from pyroaring import BitMap
from sqlalchemy import BigInteger, DateTime, Dialect, Integer, LargeBinary, Text, TypeDecorator

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Step, StepError
from flakewarden.model.logs import Counts, JobLog, LoggedRun
from flakewarden.model.results import Result

# SQLite numbers rows only for a plain INTEGER key.
RowId = BigInteger().with_variant(Integer(), "sqlite")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and neither driver takes a lone surrogate."""
    return text.replace("\x00", "\ufffd").encode(errors="replace").decode()


class AnyText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else storable(value)


class Moment(TypeDecorator[datetime]):
    """SQLite would drop an offset without converting."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Strings(TypeDecorator[tuple[str, ...]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, dialect: Dialect) -> str:
        return json.dumps(value or ())

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[str, ...]:
        return tuple(json.loads(value)) if value and value != "[]" else ()


class StringLists(TypeDecorator[tuple[tuple[str, ...], ...]]):
    """An empty one is NULL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[tuple[str, ...], ...] | None, dialect: Dialect) -> str | None:
        return json.dumps(value) if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tuple, json.loads(value))) if value else ()


class Steps(TypeDecorator[tuple[Step, ...]]):
    """A JSON list of [number, name, conclusion, start, end]. An empty one is NULL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[Step, ...] | None, dialect: Dialect) -> str | None:
        rows = [
            (step.number, step.name, step.conclusion, step.started_at, step.ended_at) for step in value or ()
        ]
        return json.dumps(rows, default=datetime.isoformat) if rows else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[Step, ...]:
        if not value:
            return ()
        return tuple(
            Step(number, name, Conclusion(conclusion), *(at and datetime.fromisoformat(at) for at in times))
            for number, name, conclusion, *times in json.loads(value)
        )


class StepErrors(TypeDecorator[StepError]):
    """A JSON list of step, headline and shape."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: StepError | None, dialect: Dialect) -> str | None:
        return json.dumps(astuple(value)) if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> StepError | None:
        return StepError(*json.loads(value)) if value else None


class LogOutline(TypeDecorator[JobLog]):
    """A log's runs as JSON, with what tells whether a test that they do not name has passed.

    Of their tests it keeps only which failed, as the job's own results hold the rest.
    """

    impl = Text
    cache_ok = True
    _KEPT = ("runner", "problem", "names_every_pass", "deselected", "muted", "task")
    _SETS = ("suites", "suites_with_skips", "cached")

    def process_bind_param(self, value: JobLog | None, dialect: Dialect) -> str | None:
        return json.dumps(list(map(self._packed, value.runs)), default=sorted) if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> JobLog | None:
        return JobLog(list(map(self._unpacked, json.loads(value)))) if value else None

    def _packed(self, run: LoggedRun) -> dict[str, Any]:
        failed = [TestId(*test).without_secrets() for test, result in run.tests.items() if result.failures]
        kept = {name: getattr(run, name) for name in (*self._KEPT, *self._SETS)}
        return kept | {"counts": run.counts and astuple(run.counts), "failed": failed}

    def _unpacked(self, stored: dict[str, Any]) -> LoggedRun:
        values = {name: stored[name] for name in self._KEPT}
        values |= {name: None if stored[name] is None else set(stored[name]) for name in self._SETS}
        tests = {tuple(test): Result(failures=1) for test in stored["failed"]}
        return LoggedRun(tests=tests, counts=stored["counts"] and Counts(*stored["counts"]), **values)


class Numbers(TypeDecorator[BitMap]):
    """A set of small numbers in Roaring's portable format. An empty one is NULL."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: BitMap | None, dialect: Dialect) -> bytes | None:
        if not value:
            return None
        value.run_optimize()
        return value.serialize()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> BitMap:
        return BitMap.deserialize(value) if value else BitMap()
