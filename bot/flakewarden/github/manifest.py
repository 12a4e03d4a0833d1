"""GitHub's side of creating an App from a manifest."""

import re
from urllib.parse import quote, urlencode

import httpx
from pydantic import BaseModel, SecretStr, TypeAdapter

from flakewarden.github.api import HEADERS, Reply
from flakewarden.github.errors import GitHubError, UnavailableError

_TIMEOUT_SECONDS = 30


class NewApp(BaseModel):
    id: int
    slug: str
    html_url: str
    pem: SecretStr
    webhook_secret: SecretStr | None = None  # none without a webhook

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"


def web_url(api_url: str) -> str:
    """Enterprise Server keeps its API under a path, and GitHub's own sites on a subdomain."""
    url = api_url.rstrip("/")
    return url.removesuffix("/api/v3") if url.endswith("/api/v3") else re.sub(r"//api\.", "//", url, count=1)


def form_url(api_url: str, organization: str | None, state: str) -> str:
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""
    return f"{web_url(api_url)}{owner}/settings/apps/new?{urlencode({'state': state})}"


def redeem(api_url: str, code: str) -> NewApp:
    """Trade the code for the App's keys, which GitHub gives once. The code is the only credential."""
    url = f"{api_url.rstrip('/')}/app-manifests/{quote(code, safe='')}/conversions"
    try:
        response = httpx.post(url, headers=HEADERS, timeout=_TIMEOUT_SECONDS)
    except httpx.HTTPError as error:  # its text may quote the code
        raise UnavailableError(f"No answer from {api_url} ({type(error).__name__}).") from None
    if not response.is_success:
        raise GitHubError(f"GitHub answered the request for the App's keys with {response.status_code}.")
    reply = Reply("the request for the App's keys", response.status_code, response.headers, response.text)
    return reply.as_(TypeAdapter(NewApp))
