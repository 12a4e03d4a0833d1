"""What `doctor` found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from flakewarden.model.wording import counted
from flakewarden.setup.doctor.findings import Finding, Level

_INDENT = "\n" + " " * 9


def as_text(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.level for finding in findings)
    total = f"{counted(counts[Level.PROBLEM], 'problem')}, {counted(counts[Level.WARNING], 'warning')}."
    return "\n".join([*map(_finding_text, findings), total])


def as_json(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"ok": is_well(findings), "findings": list(map(asdict, findings))}


def is_well(findings: Sequence[Finding]) -> bool:
    return all(finding.level is not Level.PROBLEM for finding in findings)


def _finding_text(finding: Finding) -> str:
    head = f"{finding.level:<9}{finding.check}: {finding.text}"
    return _INDENT.join(filter(None, [head, finding.cure, finding.url]))
