"""What `doctor` found."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from flakewarden.model.wording import counted
from flakewarden.setup.doctor.findings import Finding, Level

_INDENT = "\n" + " " * 9


def as_text(findings: Sequence[Finding]) -> str:
    lines = [
        _INDENT.join(filter(None, [f"{it.level:<9}{it.check}: {it.text}", it.cure, it.url]))
        for it in findings
    ]
    problems, warnings = (
        sum(it.level is level for it in findings) for level in (Level.PROBLEM, Level.WARNING)
    )
    return "\n".join([*lines, f"{counted(problems, 'problem')}, {counted(warnings, 'warning')}."])


def as_json(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"ok": is_well(findings), "findings": list(map(asdict, findings))}


def is_well(findings: Sequence[Finding]) -> bool:
    return all(it.level is not Level.PROBLEM for it in findings)
