"""The host that artifacts and logs are downloaded from, through short-lived signed URLs."""

import secrets
from datetime import datetime, timedelta

from .messages import Request, Response
from .state.world import World

URL_LIFETIME = timedelta(minutes=1)


class Storage:
    def __init__(self, world: World) -> None:
        self.url = ""
        self._world = world
        self._signed: dict[tuple[str, str], tuple[bytes | None, datetime]] = {}

    def signed_url(self, id: int, content: bytes | None) -> str:
        """With no `content`, the URL is good but its blob is gone."""
        path, signature = f"/blobs/{id}", secrets.token_hex()
        self._signed[path, signature] = content, self._world.now() + URL_LIFETIME
        return f"{self.url}{path}?sig={signature}"

    def __call__(self, request: Request) -> Response:
        if "authorization" in request.headers:
            return Response(400, b"A signed URL takes no Authorization header.")
        signed = self._signed.get((request.path, request.query.get("sig", "")))
        if not signed:
            return Response(403, b"The signature is wrong.")
        content, expires_at = signed
        if expires_at <= self._world.now():
            return Response(403, b"The signature has expired.")
        if content is None:
            return Response(404, b"The specified blob does not exist.")
        return Response(200, content, {"Content-Type": "application/octet-stream"})
