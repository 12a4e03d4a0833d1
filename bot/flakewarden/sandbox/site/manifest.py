"""The browser's step in registering an App from a manifest. The person agrees at once."""

import re
import secrets
from urllib.parse import parse_qsl, urlencode

from ..api.fields import Fields, parse_json
from ..api.routing import Routes
from ..messages import Request, Response
from ..state.hub import Hub

routes = Routes()


@routes.on("POST", "(?:/organizations/[^/]+)?/settings/apps/new")
def register_app(request: Request, hub: Hub) -> Response:
    form = dict(parse_qsl(request.body.decode(errors="replace")))
    manifest = Fields(parse_json(form.get("manifest", "").encode()))
    manifest.required("url")
    redirect_url = manifest.required("redirect_url")
    slug = re.sub("[^a-z0-9]+", "-", (manifest.text("name") or "app").lower())
    events = manifest.get("default_events", list) or []
    app = hub.add_app(slug=slug, permissions=manifest.get("default_permissions", dict) or {})
    app.events = events

    query = {"code": secrets.token_hex()}
    hub.manifest_codes[query["code"]] = app
    if "state" in request.query:
        query["state"] = request.query["state"]
    separator = "&" if "?" in redirect_url else "?"
    return Response(302, headers={"Location": redirect_url + separator + urlencode(query)})
