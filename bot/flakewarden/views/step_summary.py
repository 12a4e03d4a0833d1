"""A sync's summary as Markdown, for the page of its run in GitHub Actions."""

from collections.abc import Sequence

from flakewarden.issues import untrusted
from flakewarden.rules.verdicts import Kind
from flakewarden.sync import Synced
from flakewarden.views import summary

# GitHub drops a summary past 1 MiB, and a character takes up to four bytes.
_CHARACTERS = 200_000
_MOST_LINKS = 20


def as_markdown(results: Sequence[Synced]) -> str:
    return "".join(_section(synced, _CHARACTERS // len(results)) for synced in results)


def _section(synced: Synced, limit: int) -> str:
    lines = [f"error: {failure}" for failure in summary.failures(synced)]
    lines += [summary.as_text(synced)] if synced.pulled else []
    changed = (applied.issue for applied in synced.applied if applied.action.kind is not Kind.UPDATE)
    issues = {issue.number: issue.url for issue in changed if issue}
    links = [untrusted.link(f"#{number}", url) for number, url in sorted(issues.items())[:_MOST_LINKS]]
    parts = [
        f"### flakewarden: {untrusted.code(synced.repository)}",
        untrusted.block("\n".join(lines), limit),
        f"Issues: {', '.join(links)}" if links else "",
    ]
    return "".join(f"{part}\n\n" for part in parts if part)
