"""What the children of a JUnit `testcase` say about its attempts."""

import json
import re
from collections import Counter
from dataclasses import replace

from flakewarden.model.results import MAX_SHAPES, Doubt, Result
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.text import ClippedText, clipped, failure
from flakewarden_shared.redaction import cut_secrets

FAILURE_TAGS = frozenset(
    {"failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"}
)
_SKIPPED = frozenset({"notrun", "disabled", "skipped", "suppressed", "ignored", "pending", "untested"})
_FAILED = frozenset({"fail", "failed", "failure", "error", "errored", "timedout"})
_MAX_TEXTS = 5 * MAX_SHAPES
_MAX_CAUSE_CHARS = 3000
_MAX_SCORE_CHARS = 100_000
_SHAPE = re.compile("[0-9a-f]{1,64}")
_DOUBTS = {doubt.value: doubt for doubt in Doubt}
_PLUGIN_PROPERTIES = frozenset(
    f"flakewarden.{name}"
    for name in ("attempts", "muted", "failure", "shapes", "crashed", "nodeid", "file", "doubt", "cause")
)


def is_telling(tag: str, attributes: dict[str, str]) -> bool:
    """Whether this child tells of failures or attempts."""
    if tag != "property":
        return tag in FAILURE_TAGS
    name = attributes.get("name", "")
    return (
        name in _PLUGIN_PROPERTIES
        or (name == "invocations" and attributes.get("value") != "1")
        or (name == "repetition" and attributes.get("value", "").startswith("Retry"))
    )


def has_telling_status(attributes: dict[str, str]) -> bool:
    states = _states(attributes)
    return not (states.isdisjoint(_FAILED) and states.isdisjoint(_SKIPPED)) or _is_called_flaky(attributes)


def _is_called_flaky(attributes: dict[str, str]) -> bool:
    """As Firebase Test Lab and Flank mark a test that passed in the end. Its `failure`s are the tries."""
    return attributes.get("flaky", "").lower() == "true" or "flaky" in _states(attributes)


def _states(attributes: dict[str, str]) -> set[str]:
    return {attributes.get("status", "").lower(), attributes.get("result", "").lower()}


def is_plain_skip(attributes: dict[str, str]) -> bool:
    return "num_red" not in attributes.get("message", "")


class JUnitCase:
    def __init__(self, attributes: dict[str, str]) -> None:
        self._attributes = attributes
        self._properties: dict[str, str] = {}
        self.skip: dict[str, str] | None = None  # the attributes of its `skipped` child
        self._failures: Counter[str] = Counter()  # by tag
        self._known_flaky = False
        self.failure: dict[str, str] | None = None  # the attributes of its latest failure
        self.crashed = False
        self._texts: list[tuple[str, ClippedText]] = []  # each failure's summary and trace
        self.trace: ClippedText | None = None  # of the latest failure

    @property
    def summary(self) -> str:
        """Of the first failure."""
        return self._texts[0][0] if self._texts else ""

    def add_child(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "property":
            self._properties[attributes["name"]] = attributes.get("value", "")
        elif attributes.get("type") == "flaky failure":
            self._known_flaky = True  # nextest's verdict on a test that passed in the end
        else:
            if len(self._texts) < _MAX_TEXTS:
                self._texts.append((clipped(attributes.get("message", "")), self.trace or ClippedText()))
            self._failures[tag] += 1
            self.failure = attributes

    @property
    def failed_in_call(self) -> bool:
        return "failure" in self._failures

    @property
    def failed_in_teardown(self) -> bool:
        return self._failures == {"error": 1} and self.summary.startswith("failed on teardown")

    @property
    def is_marked_retry(self) -> bool:
        return "repetition" in self._properties

    def recorded(self) -> Result | None:
        """The attempts that our pytest plugin or `gate` recorded, which outrank the children."""
        if "flakewarden.attempts" not in self._properties:
            return None
        attempts = Counter(map(str.strip, self._properties["flakewarden.attempts"].split(",")))
        if not attempts.keys() <= {"passed", "failed", "skipped"}:
            return None
        result = self._describe(attempts["passed"], attempts["failed"], attempts["skipped"])
        # Half a command is worse than none.
        if 0 < len(cause := self._properties.get("flakewarden.cause", "")) <= _MAX_CAUSE_CHARS:
            result = replace(result, cause=cut_secrets(cause))
        if self._properties.get("flakewarden.muted") == "true":
            return replace(result, muted=True)
        return result

    def result(self) -> Result:
        return self._describe(*self._attempts())

    def _attempts(self) -> tuple[int, int, int]:
        """Passes, failures and skips."""
        # One attempt may have many `failure` children: one for each assertion or subtest.
        final = self._failures["failure"] + self._failures["error"]
        retries = self._failures.total() - final
        states = _states(self._attributes)
        invocations = _count(self._properties.get("invocations")) or 1
        if self.skip is not None and self.skip.get("type") == "todo":
            return 0, 0, 1  # node --test runs these, and expects them to fail
        if _is_called_flaky(self._attributes) and self.skip is None and states.isdisjoint(_FAILED):
            return 1, max(1, final + retries), 0
        if final or (states & _FAILED and not retries):
            return 0, max(1 + retries, invocations), 0
        if self.skip is not None or states & _SKIPPED:
            return _rerun_counts(self.skip or {}) or (0, retries, 1)
        if "rerunFailure" in self._failures or "rerunError" in self._failures:
            return 0, retries, 0
        return 1, max(retries, invocations - 1, int(self._known_flaky)), 0

    def _describe(self, passes: int, failures: int, skips: int) -> Result:
        if not failures and passes + skips == 1:
            return PASS if passes else SKIP
        recorded_failure = self._properties.get("flakewarden.failure")
        texts = [(recorded_failure, "")] if recorded_failure else self._texts
        tries = [failure(summary, str(trace)) for summary, trace in texts if failures]
        result = Result(
            passes,
            failures,
            skips,
            doubt=_DOUBTS.get(self._properties.get("flakewarden.doubt", "")),
            crashed=self.crashed or self._properties.get("flakewarden.crashed") == "true",
            message=tries[0].message if tries else "",
            file=self._properties.get("flakewarden.file") or self._attributes.get("file", ""),
            node_id=self._properties.get("flakewarden.nodeid", ""),
        )
        return result.with_shapes(self._shapes(tries)) if failures else result

    def _shapes(self, tries: list[Result]) -> list[str]:
        """Our plugin saw every try, and all of each trace."""
        if "flakewarden.shapes" in self._properties:
            recorded = self._properties["flakewarden.shapes"].split(",")
            return [shape if _SHAPE.fullmatch(shape) else "" for shape in recorded]
        unread = [""] if self._failures.total() > _MAX_TEXTS else []
        return [attempt.shape for attempt in tries if attempt.message] + unread


def _rerun_counts(skip: dict[str, str]) -> tuple[int, int, int] | None:
    """PyTorch's older harness repeats a disabled test itself, then skips it with the score as the reason."""
    if is_plain_skip(skip):
        return None
    message = skip["message"][:_MAX_SCORE_CHARS]
    try:
        score, _ = json.JSONDecoder().raw_decode(message, message.index("{"))
    except (ValueError, RecursionError):
        return None
    passes, failures = _count(score.get("num_green")), _count(score.get("num_red"))
    if passes is None or failures is None or not passes + failures:
        return None
    return passes, failures, 0


def _count(value: object) -> int | None:
    """More than six digits are no count of attempts, and might not fit a database column."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) <= 6 else None
