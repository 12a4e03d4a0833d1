"""The host that artifacts are downloaded from, through short-lived signed URLs."""

import secrets
from datetime import datetime, timedelta

from .messages import Request, Response
from .state.runs import StoredArtifact
from .state.world import World

URL_LIFETIME = timedelta(minutes=1)


class Storage:
    def __init__(self, world: World) -> None:
        self.url = ""
        self._world = world
        self._signed: dict[tuple[str, str], tuple[StoredArtifact, datetime]] = {}

    def signed_url(self, artifact: StoredArtifact) -> str:
        path, signature = f"/blobs/{artifact.id}", secrets.token_hex()
        self._signed[path, signature] = artifact, self._world.now() + URL_LIFETIME
        return f"{self.url}{path}?sig={signature}"

    def __call__(self, request: Request) -> Response:
        if "authorization" in request.headers:
            return Response(400, b"A signed URL takes no Authorization header.")
        signed = self._signed.get((request.path, request.query.get("sig", "")))
        if not signed:
            return Response(403, b"The signature is wrong.")
        artifact, expires_at = signed
        if expires_at <= self._world.now():
            return Response(403, b"The signature has expired.")
        return Response(200, artifact.content, {"Content-Type": "application/octet-stream"})
