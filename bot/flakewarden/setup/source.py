"""Where workflows install flakewarden from. A bare name could fetch a stranger's package."""

import json
import re
from importlib.metadata import distribution

from flakewarden.errors import ConfigError

# No password, and nothing that a shell, YAML or GitHub's expressions would read.
_GIT_URL = re.compile(r"(?:https://|ssh://git@)[\w.-]+(?::\d+)?/[\w./~+-]+(?:@[\w./+-]+)?", re.ASCII)


def git_url(asked: str | None) -> str | None:
    """The one asked for, else the very commit that this copy was installed from, if it was."""
    if asked is None:
        origin = json.loads(distribution("flakewarden").read_text("direct_url.json") or "{}")
        url = f"{origin['url']}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else ""
        return url if _GIT_URL.fullmatch(url) else None
    url = re.sub(r"^(git@[\w.-]+):", r"ssh://\1/", asked.strip().removeprefix("git+"))
    if not _GIT_URL.fullmatch(url):
        raise ConfigError(
            "--source must be the git URL of your copy of flakewarden, with no password in it. "
            "Write one such as https://github.com/acme/flakewarden@COMMIT."
        )
    return url


def action_at(url: str | None) -> str | None:
    """What `uses` takes. That must be on GitHub, and name a commit, tag or branch."""
    found = re.fullmatch(r"\w+://(?:git@)?github\.com/([^/]+/[^/@]+?)(?:\.git)?/?(@.+)", url or "")
    return found[1] + found[2] if found else None
