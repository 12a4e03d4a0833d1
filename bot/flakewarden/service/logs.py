"""The service's log, on standard error: one line an event, as text or JSON, with no secret in it."""

import json
import logging
import re
from datetime import UTC, datetime

from flakewarden.settings import Settings

# Our own messages hold none of these. A library's, or a traceback, might.
_CREDENTIALS = re.compile(
    r"\bgh[pousr]_[\w.-]+|\bgithub_pat_\w+|\beyJ[\w-]+\.[\w-]+\.[\w-]+"
    r"|(?<=[?&])[\w-]*(?:sig|signature|token|password)=[^\s&'\"]+"
    r"|(?<=://)[^\s/@]*:[^\s/@]+(?=@)",
    re.IGNORECASE,
)
_SHORTEST_SECRET = 6  # hiding a shorter one would garble ordinary words
_FIELDS = ("repository", "task")


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormat(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("flakewarden").setLevel(logging.INFO)
    # They tell of a lost connection in pages of tracebacks, and the queue says it in a line.
    for library in ("procrastinate", "psycopg"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    logging.captureWarnings(True)


class LogFormat(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json"
        secrets = (settings.token, settings.webhook_secret, settings.api_token, settings.upload_token)
        self._secrets = [
            secret.get_secret_value() for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET
        ]

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "level": record.levelname.lower(),
            **{name: str(value) for name in _FIELDS if (value := getattr(record, name, None))},
            "message": " ".join(self._hide(record.getMessage()).split()),
        }
        if record.exc_info:
            entry["traceback"] = self._hide(self.formatException(record.exc_info))
        if self._as_json:
            return json.dumps(entry)
        subject = f"{entry['repository']}: " if "repository" in entry else ""
        head = f"{entry['time']} {entry['level']:<7} {subject}{entry['message']}"
        # A test's name must not forge a line or steer a terminal.
        return "\n  ".join(map(_printable, [head, *entry.get("traceback", "").splitlines()]))

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return _CREDENTIALS.sub("***", text)


def _printable(line: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
