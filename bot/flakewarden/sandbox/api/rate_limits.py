"""How GitHub tells a client about its rate limits."""

from ..messages import Refusal
from ..state.quota import Window


def headers(window: Window) -> dict[str, str]:
    values = {
        "limit": window.limit,
        "remaining": window.remaining,
        "used": window.limit - window.remaining,
        "reset": int(window.resets_at.timestamp()),
        "resource": "core",
    }
    return {f"x-ratelimit-{name}": str(value) for name, value in values.items()}


def exhausted(window: Window) -> Refusal:
    return Refusal(403, "API rate limit exceeded.", headers=headers(window))
