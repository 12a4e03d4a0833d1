"""Steps that fail, and then pass on a re-run."""

from typing import Any

from flakewarden.rules.job_flakes import JobFlake

COLUMNS = ("Job", "Step", "Flakes", "Error")


def row(flake: JobFlake) -> tuple[str, ...]:
    return jobs(flake), flake.step, str(len(flake.proofs)), flake.error


def jobs(flake: JobFlake) -> str:
    first, *others = flake.job_names
    return f"{first} and {len(others):,} more" if others else first


def as_json(flake: JobFlake) -> dict[str, Any]:
    return {
        "job": flake.job_names[0],
        "step": flake.step,
        "error": flake.error,
        "flakes": len(flake.proofs),
        "jobs": flake.job_names,
        "evidence": [
            {
                "at": failed.ended_at.isoformat(),
                "job": failed.name,
                "branch": failed.run.branch,
                "sha": failed.run.sha,
                "url": failed.url,
                "passed_url": passed.url,
            }
            for failed, passed in flake.proofs
        ],
    }
