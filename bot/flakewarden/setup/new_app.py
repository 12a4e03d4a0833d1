"""Creates the GitHub App. GitHub takes a manifest only from a browser, so we serve the browser a form."""

import json
import os
import re
import secrets
import shlex
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from threading import Thread
from typing import Any, TextIO

from pydantic import ValidationError

from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.github import manifest
from flakewarden.github.manifest import NewApp
from flakewarden.packaged import packaged
from flakewarden.settings import Settings
from flakewarden.setup.pages import LocalPage, LocalPages

_MAX_NAME = 34  # GitHub's limit


@dataclass(frozen=True)
class Wanted:
    name: str | None = None
    organization: str | None = None
    public_url: str | None = None
    publish: bool = False


def create_app(
    settings: Settings, wanted: Wanted, target: Path, *, port: int, on_ready: Callable[[str], None]
) -> NewApp:
    """Wait for a person to agree on GitHub, and write the App's settings to `target`."""
    if wanted.organization and not re.fullmatch(r"[\w-]+", wanted.organization, re.ASCII):
        raise ConfigError("--org must be an organization's name as it is in its URL, such as acme.")
    if wanted.name and len(wanted.name) > _MAX_NAME:
        raise ConfigError(f"--name is longer than GitHub's limit of {_MAX_NAME} characters. Shorten it.")
    try:
        public_url = Settings(public_url=wanted.public_url).public_url or settings.public_url
    except ValidationError:
        raise ConfigError("--url must be an address such as https://flakewarden.example.com.") from None
    settings = settings.model_copy(update={"public_url": public_url})
    with _private_file(target):
        pass  # only a try, as a file that stood through the wait would be left by a kill
    with LocalPages(port) as pages:
        flow = _Flow(settings, wanted, target, pages.url)
        pages.routes = {"/": flow.start, "/created": flow.finish}
        on_ready(f"{pages.url}/?state={flow.state}")
        return pages.serve_until(lambda: flow.app)


def open_browser(link: str) -> None:
    """In a thread: a text browser does not return until it is closed, and needs us to serve it."""
    Thread(target=webbrowser.open, args=(link,), daemon=True).start()


class _Flow:
    def __init__(self, settings: Settings, wanted: Wanted, target: Path, own_url: str) -> None:
        self._settings, self._wanted, self._target, self._own_url = settings, wanted, target, own_url
        # Without it, any web page could hand us an App of its own.
        self.state = secrets.token_urlsafe(16)
        self.app: NewApp | None = None

    def start(self, query: dict[str, str]) -> LocalPage:
        if not self._is_ours(query):
            return _STRANGER
        action = manifest.form_url(self._settings.api_url, self._wanted.organization, self.state)
        fields = self._manifest()
        rights = "".join(f"<li>{area}: {level}" for area, level in fields["default_permissions"].items())
        return LocalPage(
            "Create the GitHub App",
            f"<p>The App will ask for these permissions. You can change its name on GitHub.<ul>{rights}</ul>"
            f'<form method="post" action="{escape(action)}">'
            f'<input type="hidden" name="manifest" value="{escape(json.dumps(fields))}">'
            "<button autofocus>Continue on GitHub</button></form>",
        )

    def finish(self, query: dict[str, str]) -> LocalPage:
        if not self._is_ours(query) or "code" not in query:
            return _STRANGER
        try:
            # Opened first: GitHub gives the keys once, so they must have somewhere to go.
            with _private_file(self._target) as file:
                app = manifest.redeem(self._settings.api_url, query["code"])
                file.write(_environment(app, self._settings))
        except (FlakewardenError, OSError) as error:
            cure = (
                "Reload this page to try again. If that fails too, open the App in GitHub's settings, "
                "and generate its private key and webhook secret there."
            )
            return LocalPage("The App's keys are not saved", f"<p>{escape(str(error))}<p>{cure}", 502)
        self.app = app
        link = f'<a href="{escape(app.install_url)}">Install it on your repositories</a>'
        return LocalPage("The App is created", f"<p>Its settings are saved. {link}.")

    def _is_ours(self, query: dict[str, str]) -> bool:
        return secrets.compare_digest(query.get("state", "").encode(), self.state.encode())

    def _manifest(self) -> dict[str, Any]:
        wanted, public_url = self._wanted, self._settings.public_url
        fields: dict[str, Any] = json.loads((packaged("config") / "app-manifest.json").read_bytes())
        # A name must be unique on all of GitHub.
        fields["name"] = (
            wanted.name or f"flakewarden-{wanted.organization or secrets.token_hex(3)}"[:_MAX_NAME]
        )
        fields["url"] = public_url or manifest.web_url(self._settings.api_url)
        fields["redirect_url"] = f"{self._own_url}/created"
        if wanted.publish:
            fields["default_permissions"]["contents"] = "write"
        if public_url:
            fields["hook_attributes"] = {"url": f"{public_url}/webhooks/github"}
        else:
            del fields["default_events"]
        return fields


_STRANGER = LocalPage("This link is not valid", "<p>Open the one that <code>create-app</code> printed.", 400)


def _environment(app: NewApp, settings: Settings) -> str:
    """A shell and Docker Compose both read this form."""
    variables = {
        "GITHUB_API_URL": settings.api_url,
        "FLAKEWARDEN_PUBLIC_URL": settings.public_url,
        "FLAKEWARDEN_APP_ID": str(app.id),
        "FLAKEWARDEN_PRIVATE_KEY": app.pem.get_secret_value().strip().replace("\n", "\\n"),
        "FLAKEWARDEN_WEBHOOK_SECRET": app.webhook_secret and app.webhook_secret.get_secret_value(),
        "FLAKEWARDEN_API_TOKEN": secrets.token_hex(24),
    }
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items() if value)


@contextmanager
def _private_file(path: Path) -> Iterator[TextIO]:
    """A new file that only its owner can read. If nothing is written, it goes again."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise ConfigError(
            f"{path} cannot be created: {error.strerror}. Name a new file with --out."
        ) from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="\n") as file:
            yield file
    finally:
        if not path.stat().st_size:
            path.unlink()
