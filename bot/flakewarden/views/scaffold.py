"""What `init` wrote, and what is left to do, in the order in which it pays."""

from collections.abc import Iterator
from textwrap import indent

from flakewarden.setup.fit.wiring import JobWiring
from flakewarden.setup.scaffold import Scaffold


def as_text(made: Scaffold) -> str:
    followed = ", ".join(f'"{name}"' for name in made.followed or ["CI"])
    to_start = [
        *made.to_do,
        *made.rerun_notes,
        "Push these files to the default branch.",
        "When CI has ended, run `flakewarden doctor --repo OWNER/NAME`.",
    ]
    lines = [
        f"In {made.root}:",
        *(f"  wrote {path}" for path in made.written),
        *(f"  kept {path}, which exists" for path in made.kept),
        "",
        "1. See what flakes today: `flakewarden scan OWNER/NAME`.",
        "",
        f"2. Start the bot. It reads the logs of {followed}, so CI needs no change.",
        *(f"   - {step}" for step in to_start),
        "",
        "3. Optional: mute flaky tests inside their jobs, so that those are green the first time.",
        *(indent(line, "   ") for job in made.jobs for line in _job(job)),
    ]
    return "\n".join(lines)


def _job(job: JobWiring) -> Iterator[str]:
    facts = [" and ".join(job.runners), job.installer, job.matrix and f"a matrix of {', '.join(job.matrix)}"]
    yield ""
    if job.path:
        yield f"{job.path}, job {job.job} ({'; '.join(str(fact) for fact in facts if fact)})"
    else:
        yield "No test job was found, so this is an example."
    if job.steps:
        yield "Run its tests with these steps:\n"
        yield indent(job.steps, "   ")
    for note in job.notes:
        yield "- " + note.replace("\n", "\n  ")
