"""What a command line gives away. Go, Mocha and others stop at a failure without saying so."""

import re
from collections.abc import Iterator, Sequence

_RUNNER = re.compile(
    r"(?<![\w-])(?:jest|vitest|mocha|playwright test|py\.?test|go test|gotestsum|nextest r(?:un)?|node --test"
    r"|mvnw?|gradlew?|dotnet test|(?:npm|pnpm|yarn)(?: run)? test)(?![\w./-])"
)
_STARTS_SCRIPTS = re.compile(r"(?<![\w.-])(?:npm|pnpm|yarn|make|just|tox|nox|\w+\.sh)(?![\w./-])")
# With no space after it, a semicolon is more likely part of an argument, as in `trx;LogFileName=a.trx`.
_BETWEEN_STEPS = re.compile(r"&&|;\s|(?<!\\)\n")
_NO_STEP = re.compile(r"\s*(?:fi|#.*)?\s*")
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
_GO_COUNT = re.compile(r"(?<![\w-])--?count[= ](?!1\b)\d")


def stops_in(script: str, *, failures: int) -> Iterator[str]:
    """Why so many failed tests may have cut this command line short, as clauses."""
    flags = [found["flag"] for found in _FAIL_FAST.finditer(script) if _is_reached(found["limit"], failures)]
    flags += ["".join(alternatives) for alternatives in _SHORT_FAIL_FAST.findall(script)]
    for flag in flags:
        yield f"{flag} stops the run at a failure. Take it out, so that the other tests run"
    if _GRADLE_THAT_STOPS.search(script):
        yield "Gradle stops at the first task that fails. Add --continue"


def is_lone_runner(command: Sequence[str]) -> bool:
    """Whether the command ends with its only runner, whose exit status is then its own."""
    script = " ".join(command)
    runner = _RUNNER.search(script)
    if not runner or _STARTS_SCRIPTS.search(script[: runner.end()]):
        return False
    return len(_steps_from_runner(script)) == 1


def has_later_step(script: str) -> bool:
    """Whether something other than tests runs after them."""
    return any(not _RUNNER.search(step) for step in _steps_from_runner(script)[-1:])


def runners_in(script: str) -> int:
    return sum(bool(_RUNNER.search(step)) for step in _steps_from_runner(script))


def repeats_tests(script: str) -> bool:
    """Go's `-count=N` looks like retries in a report, but lets no failure off."""
    return _GO_COUNT.search(script) is not None and "--rerun-fails" not in script


def _steps_from_runner(script: str) -> list[str]:
    if not (first := _RUNNER.search(script)):
        return []
    return [step for step in _BETWEEN_STEPS.split(script[first.start() :]) if not _NO_STEP.fullmatch(step)]


def _is_reached(limit: str | None, failures: int) -> bool:
    return limit is None or (limit.isdecimal() and 0 < int(limit) <= failures)
