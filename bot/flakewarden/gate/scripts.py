"""What a command line gives away. Go, Mocha and others stop at a failure without saying so."""

import re
from collections.abc import Iterator

_RUNNER = (
    r"(?<![\w-])(?:jest|vitest|mocha|playwright test|pytest|go test|gotestsum|nextest run|node --test"
    r"|mvnw?|gradlew?|dotnet test|(?:npm|pnpm|yarn)(?: run)? test)(?![\w./-])"
)
_FAIL_FAST = re.compile(
    r"(?<![\w-])(?P<flag>--?(?:test\.)?fail-?fast|--bail|--exitfirst|--stop-on-(?:failure|defect)"
    r"|--max-?fail(?:s|ures)?|-Dsurefire\.skipAfterFailureCount)"
    r"(?:[= ](?P<limit>\d{1,9}|false|all)(?![\w./>-]))?(?![\w-])"
)
_SHORT_FAIL_FAST = re.compile(
    r"\b(?:(?:jest|mocha)\b[^&|;]* (-b)|(?:pytest|playwright)\b[^&|;]* (-[qsv]*x[qsv]*)"
    r"|unittest\b[^&|;]* (-f))(?!\S)"
)
_GRADLE_THAT_STOPS = re.compile(
    r"(?<![\w.-])gradlew?(?:\.bat)? (?!.*--continue).*\b(?:\w*[tT]est|check|build)\b"
)
_THEN_NO_RUNNER = re.compile(rf"{_RUNNER}.*&&(?!.*{_RUNNER})")
_GO_COUNT = re.compile(r"(?<![\w-])--?count[= ](?!1\b)\d")


def stops_in(script: str, *, failures: int) -> Iterator[str]:
    """Why so many failed tests may have cut this command line short, as clauses."""
    flags = [found["flag"] for found in _FAIL_FAST.finditer(script) if _is_reached(found["limit"], failures)]
    flags += ["".join(alternatives) for alternatives in _SHORT_FAIL_FAST.findall(script)]
    for flag in flags:
        yield f"{flag} stops the run at a failure. Take it out, so that the other tests run"
    if _GRADLE_THAT_STOPS.search(script):
        yield "Gradle stops at the first task that fails. Add --continue"
    if has_later_step(script):
        yield "what follows && does not run after a failure. Put only the tests under the gate"


def has_later_step(script: str) -> bool:
    """Whether something other than tests runs once they pass."""
    return _THEN_NO_RUNNER.search(script) is not None


def repeats_tests(script: str) -> bool:
    """Go's `-count=N` looks like retries in a report, but lets no failure off."""
    return _GO_COUNT.search(script) is not None and "--rerun-fails" not in script


def _is_reached(limit: str | None, failures: int) -> bool:
    return limit is None or (limit.isdecimal() and 0 < int(limit) <= failures)
