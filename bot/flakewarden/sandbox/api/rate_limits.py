"""How GitHub tells a client about its rate limits."""

from ..messages import Refusal
from ..state.quota import Window


def usage(window: Window) -> dict[str, int]:
    return {
        "limit": window.limit,
        "remaining": window.remaining,
        "used": window.limit - window.remaining,
        "reset": int(window.resets_at.timestamp()),
    }


def headers(window: Window) -> dict[str, str]:
    return {
        f"x-ratelimit-{name}": str(value) for name, value in {**usage(window), "resource": "core"}.items()
    }


def exhausted(window: Window, status: int = 403) -> Refusal:
    return Refusal(status, "API rate limit exceeded.", headers=headers(window))
