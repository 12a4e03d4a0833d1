"""An App, its installations and their tokens."""

import secrets
from datetime import timedelta

from ..api import auth
from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import apps as shapes
from ..shapes.accounts import repository
from ..shapes.scalars import timestamp
from ..state.apps import SandboxApp
from ..state.hub import Token

TOKEN_LIFETIME = timedelta(hours=1)
MANIFEST_CODE_LIFETIME = timedelta(hours=1)

routes = Routes(credential="jwt")


@routes.on("GET", "/app")
def get_app(call: Call, app: SandboxApp) -> Response:
    return json_response({**shapes.app(app), "installations_count": len(app.installations)})


@routes.on("GET", "/app/installations")
def list_installations(call: Call, app: SandboxApp) -> Response:
    return page(call, app.installations, shapes.installation)


@routes.on("GET", "/repos/{repo}/installation")
def get_installation_of_repository(call: Call, app: SandboxApp, repo: str) -> Response:
    wanted = call.hub.find_repository(repo)
    installation = found(next((each for each in app.installations if wanted in each.repos), None))
    return json_response(shapes.installation(installation))


@routes.on("POST", "/app/installations/{id}/access_tokens")
def create_token(call: Call, app: SandboxApp, id: int) -> Response:
    installation = found(next((each for each in app.installations if each.id == id), None))
    if installation.suspended_at:
        raise auth.suspended()
    expires_at = call.hub.now() + TOKEN_LIFETIME
    grant = {
        "token": call.hub.grant(Token(app.login, installation, expires_at)),
        "expires_at": timestamp(expires_at),
        "permissions": dict(installation.permissions),
        "repository_selection": "selected",
    }
    return json_response(grant, 201)


@routes.on("GET", "/installation/repositories", credential="token")
def list_repositories(call: Call) -> Response:
    if not call.token.installation:
        raise Refusal(403, "You must authenticate with an installation access token.")
    return page(call, call.token.installation.repos, repository, key="repositories")


@routes.on("POST", "/app-manifests/{code}/conversions", credential="none")
def convert_manifest(call: Call, code: str) -> Response:
    app = found(call.hub.manifest_codes.pop(code, None))
    if app.created_at + MANIFEST_CODE_LIFETIME <= call.hub.now():
        raise Refusal(404, "Not Found")
    keys = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret,
        "client_secret": secrets.token_hex(),
    }
    return json_response({**shapes.app(app), **keys}, 201)
