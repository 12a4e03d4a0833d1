"""POST /webhooks/github."""

from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from flakewarden.github.webhooks import MAX_BYTES, is_signed, read_event
from flakewarden.service.daemon import Service
from flakewarden.service.events import schedule
from flakewarden.web.bodies import MIB, SHORT_WAIT, Bodies
from flakewarden.web.guards import switched_off

_ROOM = 64 * MIB  # anyone may send one, and it must be whole before its signature can be checked


def routes(service: Service) -> APIRouter:
    router, secret = APIRouter(), service.warden.settings.webhook_secret
    bodies = Bodies(MAX_BYTES, _ROOM, SHORT_WAIT, f"GitHub sends no event of over {MAX_BYTES // MIB} MiB.")

    def take(name: str, body: bytes) -> bool:
        event = read_event(name, body)
        return event is not None and schedule(service.warden, service.queue, event)

    @router.post("/webhooks/github", status_code=202, summary="Receive an event from GitHub")
    async def receive(
        request: Request,
        x_github_event: Annotated[str, Header(description="The event's name.")] = "",
        x_hub_signature_256: Annotated[str, Header(description="The body's HMAC.")] = "",
    ) -> dict[str, bool]:
        """Schedules the work that it calls for, and answers at once. Signed with the webhook secret."""
        if not secret:
            raise switched_off("FLAKEWARDEN_WEBHOOK_SECRET")
        with BytesIO() as received:  # closed, since a refusal's traceback may keep it for long
            async with bodies.receiving(request, received.write):
                signed = is_signed(received.getvalue(), x_hub_signature_256, secret.get_secret_value())
                body = received.getvalue() if signed else None
        if body is None:
            service.journal.count_webhook("refused")
            raise HTTPException(
                401, "The signature is missing or wrong. Give GitHub the server's FLAKEWARDEN_WEBHOOK_SECRET."
            )
        if not x_github_event:
            raise HTTPException(400, "The header X-GitHub-Event is missing. Pass on all of GitHub's headers.")
        scheduled = await run_in_threadpool(take, x_github_event, body)
        service.journal.count_webhook("scheduled" if scheduled else "ignored")
        return {"scheduled": scheduled}

    return router
