"""Reports are all that the bot will see of a job, so `gate` writes its own, or adds to the runner's."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from flakewarden.gate.options import GateOptions
from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.reports.writing import HEAD_BYTES, as_junit, is_junit, with_final_results, with_properties

_VERSION = 1


@dataclass(frozen=True)
class JobRecord:
    results: Mapping[TestId, Result]  # each test has its scope
    runners: Collection[str]  # that are known to have written them
    incomplete: str = ""  # why, as clauses
    untold: Collection[TestId] = ()  # the first run's reports lack some of their attempts

    @property
    def runner(self) -> str:
        return ",".join(sorted(self.runners)) or "unknown"


def write_output(record: JobRecord | None, options: GateOptions) -> Iterator[str]:
    """Gives problems. With no record there is no report, so that the bot reads the job's log."""
    if options.output is None:
        return
    try:
        if record is None:
            options.output.unlink(missing_ok=True)
        else:
            options.output.parent.mkdir(parents=True, exist_ok=True)
            options.output.write_bytes(as_junit(record.results, _properties(record, options)))
    except OSError as error:
        yield f"Cannot write {options.output}: {error.strerror}."


def _properties(record: JobRecord, options: GateOptions) -> dict[str, str]:
    return {
        "version": str(_VERSION),
        "runner": record.runner,
        "platforms": ",".join(options.all_platforms),
        "mode": "rerun-disabled" if options.rerun_disabled else "regular",
        "incomplete": record.incomplete,
        "job_id": str(options.job_id or ""),
    }


def add_to_reports(files: Sequence[Path], record: JobRecord, scope: str) -> Iterator[str]:
    """Only JUnit has room for more. Gives warnings."""
    untold = {test: record.results[test] for test in record.untold}
    for path in files if scope or record.incomplete or untold else ():
        try:
            with path.open("rb") as file:
                if not is_junit(head := file.read(HEAD_BYTES)):
                    continue
                junit = with_properties(head + file.read(), {"scope": scope, "incomplete": record.incomplete})
            path.write_bytes(with_final_results(junit, untold, record.runner))
            untold = {}
        except OSError as error:
            yield f"Cannot add to {path}: {error.strerror}."
    if untold:
        yield "The bot will not see the tries that gate made. Add --output FILE, and upload that."
