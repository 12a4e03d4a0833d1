"""Apps, installations and check runs."""

from ..state.apps import Installation, SandboxApp
from ..state.checks import CheckRun
from ..state.profile import MAINTAINER
from .accounts import user
from .pulls import minimal_pull
from .scalars import Json, id_from_name, ids, timestamp


def app(app: SandboxApp) -> Json:
    return {
        **ids("APP", app.id),
        "slug": app.slug,
        "name": app.slug,
        "client_id": app.client_id,
        "description": None,
        "owner": user(app.world, MAINTAINER),
        "permissions": dict(app.permissions),
        "events": app.events,
        **dict.fromkeys(("html_url", "external_url"), f"{app.world.web_url}/apps/{app.slug}"),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(app.created_at)),
    }


def installation(installation: Installation) -> Json:
    world, account = installation.app.world, installation.account
    return {
        "id": installation.id,
        "app_id": installation.app.id,
        "app_slug": installation.app.slug,
        "account": user(world, account),
        "target_id": id_from_name(account),
        "target_type": "User",
        "repository_selection": "selected",
        "permissions": dict(installation.permissions),
        "events": installation.app.events,
        "single_file_name": None,
        "suspended_at": timestamp(installation.suspended_at),
        "suspended_by": user(world, account) if installation.suspended_at else None,
        "access_tokens_url": f"{world.url}/app/installations/{installation.id}/access_tokens",
        "repositories_url": f"{world.url}/installation/repositories",
        "html_url": f"{world.web_url}/settings/installations/{installation.id}",
        **dict.fromkeys(("created_at", "updated_at"), timestamp(installation.created_at)),
    }


def check_run(check: CheckRun) -> Json:
    repo = check.repo
    url = f"{repo.url}/check-runs/{check.id}"
    pulls = [pull for pull in repo.pulls.values() if pull.sha == check.sha and pull.head_repo is repo]
    return {
        **ids("CR", check.id),
        "name": check.name,
        "head_sha": check.sha,
        "external_id": check.external_id,
        "status": check.status,
        "conclusion": check.conclusion,
        "started_at": timestamp(check.started_at),
        "completed_at": timestamp(check.completed_at),
        "output": {
            "title": check.title,
            "summary": check.summary,
            "text": None,
            "annotations_count": 0,
            "annotations_url": f"{url}/annotations",
        },
        "check_suite": {"id": id_from_name(f"{check.app.slug} {check.sha}")},
        "app": app(check.app),
        "pull_requests": [minimal_pull(pull) for pull in pulls],
        "url": url,
        "html_url": f"{repo.html_url}/runs/{check.id}",
        "details_url": None,
    }
