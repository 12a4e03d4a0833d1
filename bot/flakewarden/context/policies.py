"""A repository's policy: the operator's, overridden by the repository's own file."""

from dataclasses import replace

from flakewarden.db.repositories import RepositoryRow
from flakewarden.db.store import Store
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import REPOSITORY_POLICY, override_policy

_GUESS = "main"  # at the default branch, until GitHub has named it


def stored_policy(base: Policy, repository: RepositoryRow) -> Policy:
    source = f"{REPOSITORY_POLICY} in {repository.name}"
    policy = override_policy(base, repository.own_policy, source) if repository.own_policy else base
    return policy.with_default_branch(repository.default_branch)


def refresh_policy(
    base: Policy, stored: RepositoryRow, store: Store, *, own_policy: bytes | None, default_branch: str
) -> tuple[Policy, ConfigError | None]:
    """Stores what GitHub now has. A wrong file gives the last valid policy, with the error."""
    current, error = replace(stored, own_policy=own_policy, default_branch=default_branch), None
    try:
        policy = stored_policy(base, current)
    except ConfigError as found:
        if stored.default_branch is None:
            raise  # no valid policy is known, and the wrong platforms would give a wrong list
        current, error = replace(current, own_policy=stored.own_policy), found
        policy = stored_policy(base, current)
    if current != stored:
        store.update(own_policy=current.own_policy, default_branch=current.default_branch)
        if trunk := trunk_name(policy, default_branch):
            store.uploads.follow_trunk(trunk)
    return policy, error


def trunk_name(policy: Policy, default_branch: str | None) -> str | None:
    """Where an upload that names no branch goes. None if trunk is only known by patterns."""
    names = (*policy.jobs.trunk, default_branch or _GUESS)
    return next((name for name in names if not set(name) & set("*?[") and policy.jobs.is_trunk(name)), None)
