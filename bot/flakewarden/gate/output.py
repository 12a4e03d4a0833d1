"""The report that `--output` names. It is all that the bot will see of the job."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from flakewarden.gate.options import GateOptions
from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.reports.writing import as_junit

_VERSION = 1


@dataclass(frozen=True)
class JobRecord:
    results: Mapping[TestId, Result]  # each test has its scope
    runners: Collection[str]  # that are known to have written them
    incomplete: str = ""  # why, as clauses


def write_output(record: JobRecord, options: GateOptions) -> Iterator[str]:
    """Gives problems."""
    if options.output is None:
        return
    properties = {
        "version": str(_VERSION),
        "runner": ",".join(sorted(record.runners)) or "unknown",
        "platforms": ",".join(options.all_platforms),
        "mode": "rerun-disabled" if options.rerun_disabled else "regular",
        "incomplete": record.incomplete,
        "job_id": str(options.job_id or ""),
    }
    try:
        options.output.parent.mkdir(parents=True, exist_ok=True)
        options.output.write_bytes(as_junit(record.results, properties))
    except OSError as error:
        yield f"Cannot write {options.output}: {error.strerror}."
