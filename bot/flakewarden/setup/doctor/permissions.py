"""Whether the credentials allow what the policy asks for."""

from collections.abc import Iterator

from flakewarden.context import ConnectedRepo
from flakewarden.github.access import Access, access
from flakewarden.github.app import App
from flakewarden.github.tracker import ACTIONS_BOT
from flakewarden.model.policy import Policy
from flakewarden.quarantine.owners import OwnerFinder
from flakewarden.setup.doctor.findings import Finding, Level

_CHECK = "permissions"
_GRANT = "Add that in the App's settings, then accept the change in the installation's."


def check(repo: ConnectedRepo, app: App | None) -> Iterator[Finding]:
    found, needs = access(repo.remote.api, repo.name), _needs(repo.policy)
    if repo.remote.info.archived:
        yield Finding(
            _CHECK, Level.PROBLEM, "The repository is archived.", "Unarchive it, or stop syncing it."
        )
    if not found.has_issues:
        yield Finding(_CHECK, Level.PROBLEM, "Issues are off.", "Turn them on in the repository's settings.")
    if app:
        granted = app.permissions(repo.name)
        yield _of_app(granted, needs)
        if "members" not in granted:
            yield from _unmentioned_teams(repo, "The App lacks members: read", _GRANT)
    else:
        yield from _of_token(repo, found, needs)
        if repo.login == ACTIONS_BOT:
            cure = "Name people instead, or use an App with members: read."
            yield from _unmentioned_teams(repo, "A workflow's GITHUB_TOKEN cannot mention teams", cure)


def _needs(policy: Policy) -> dict[str, str]:
    return {
        "actions": "write" if policy.reruns.enabled else "read",
        "contents": "write" if policy.publish.branch else "read",
        "issues": "write",
        **({"pull_requests": "read"} if policy.pull_requests.check else {}),
        **({"pull_requests": "write"} if policy.pull_requests.comment else {}),
        **({"checks": "write"} if policy.pull_requests.check else {}),
    }


def _of_app(granted: dict[str, str], needs: dict[str, str]) -> Finding:
    if lacking := {area: level for area, level in needs.items() if granted.get(area) not in (level, "write")}:
        return Finding(_CHECK, Level.PROBLEM, f"The App lacks {_listed(lacking)}.", _GRANT)
    return Finding(_CHECK, Level.OK, f"The App has {_listed(needs)}.")


def _of_token(repo: ConnectedRepo, found: Access, needs: dict[str, str]) -> Iterator[Finding]:
    is_person = not repo.login.endswith("[bot]")
    if is_person and "checks" in needs:
        cure = "Use the App or a workflow's GITHUB_TOKEN, or set pull_requests.check = false."
        yield Finding(_CHECK, Level.PROBLEM, "A person's token cannot create check runs.", cure)

    if lacking := {area: needs[area] for area in found.unreadable if area in needs}:
        cure = "Grant that in the token's settings, or under `permissions:` in the workflow."
        yield Finding(_CHECK, Level.PROBLEM, f"The token lacks {_listed(lacking)}.", cure)
    elif is_person and not found.can_push:
        text = f"{repo.login} has no write access, so GitHub would drop the labels of their issues."
        yield Finding(_CHECK, Level.PROBLEM, text, "Give them write access, or use another token.")
    elif found.has_scope is False:
        yield Finding(
            _CHECK, Level.PROBLEM, "The token lacks the scope repo.", "Add it in the token's settings."
        )
    elif found.has_scope:
        yield Finding(_CHECK, Level.OK, "The token can read and write.")
    else:
        writes = _listed({area: level for area, level in needs.items() if level == "write"})
        yield Finding(_CHECK, Level.OK, f"The token can read. Only a write would show that it has {writes}.")


def _unmentioned_teams(repo: ConnectedRepo, cause: str, cure: str) -> Iterator[Finding]:
    issues = repo.policy.issues
    teams = [name for names in issues.cc.values() for name in names if "/" in name]
    teams += OwnerFinder(repo).teams() if issues.mention_owners else []
    if teams:
        yield Finding(_CHECK, Level.WARNING, f"{cause}, so issues notify no team, such as {teams[0]}.", cure)


def _listed(permissions: dict[str, str]) -> str:
    return ", ".join(f"{area}: {level}" for area, level in permissions.items())
