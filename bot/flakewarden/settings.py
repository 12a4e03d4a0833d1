"""The environment: where things are, and the secrets."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from flakewarden.decoding import as_text
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import parse_policy

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

_DEFAULT_POLICY, _DEFAULT_DATABASE = Path("flakewarden.toml"), Path("flakewarden.db")
# The variable of any other setting is FLAKEWARDEN_ and its name.
_VARIABLES = {
    "token": ("GITHUB_TOKEN", "GH_TOKEN"),
    "api_url": ("GITHUB_API_URL",),
    "repository": ("GITHUB_REPOSITORY",),
}
# Each of these may instead be in a file that NAME_FILE names.
_SECRETS = {"database_url", "token", "app_id", "private_key", "webhook_secret", "api_token", "upload_token"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    database_url: SecretStr = SecretStr(f"sqlite:///{_DEFAULT_DATABASE}")
    config: Path | None = None
    token: SecretStr | None = None
    api_url: str = "https://api.github.com"
    public_url: str | None = None  # of the dashboard
    repository: str | None = None
    app_id: str | None = None  # or the App's client id
    private_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    api_token: SecretStr | None = None
    upload_token: SecretStr | None = None
    max_upload_mib: int = Field(default=100, ge=1)
    log_format: Literal["text", "json"] = "text"

    @field_validator("api_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        if not _is_base_url(url := url.strip()):
            raise ValueError("write a URL such as https://api.github.com or https://HOST/api/v3")
        return url

    @field_validator("public_url")
    @classmethod
    def _is_a_link(cls, url: str | None) -> str | None:
        if url and not _is_base_url(url.strip()):
            raise ValueError("write the address that people open, such as https://flakewarden.example.com")
        return url and url.strip().rstrip("/")

    @field_validator("app_id")
    @classmethod
    def _is_an_id(cls, text: str | None) -> str | None:
        if text and not re.fullmatch(r"\d+|Iv[\w.]+", text.strip(), re.ASCII):
            raise ValueError('copy the number after "App ID" on the App\'s settings page')
        return text and text.strip()

    @field_validator("webhook_secret")
    @classmethod
    def _is_not_blank(cls, secret: SecretStr | None) -> SecretStr | None:
        text = secret.get_secret_value().strip() if secret else ""
        return SecretStr(text) if text else None

    @field_validator("token", "api_token", "upload_token")
    @classmethod
    def _is_one_word(cls, token: SecretStr | None) -> SecretStr | None:
        text = token.get_secret_value().strip() if token else ""
        if not (text.isascii() and text.isprintable()) or " " in text:
            raise ValueError("a token is one word of plain ASCII, so copy it again")
        return SecretStr(text) if text else None

    @classmethod
    def from_environment(cls) -> "Settings":
        found = {field: source for field in cls.model_fields if (source := _look_up(field))}
        try:
            settings = cls.model_validate({field: text for field, (_, text) in found.items()})
        except ValidationError as error:
            problem = error.errors()[0]
            variable, _ = found[str(problem["loc"][0])]
            cure = problem["msg"].removeprefix("Value error, ")
            raise ConfigError(f"{variable} is not valid: {cure}.") from None
        if bool(settings.app_id) != bool(settings.private_key):
            raise ConfigError(
                "An App needs both FLAKEWARDEN_APP_ID and FLAKEWARDEN_PRIVATE_KEY, and only one is set. "
                "Set the other, or neither."
            )
        return settings

    @property
    def has_database(self) -> bool:
        """Whether one is named, or the default one exists."""
        return "database_url" in self.model_fields_set or _DEFAULT_DATABASE.exists()

    def signing_key(self) -> "RSAPrivateKey":
        # Slow to import, and only an App needs them.
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        text = self.private_key.get_secret_value() if self.private_key else ""
        try:
            # Where a variable must be one line, people write the line ends as \n.
            key = load_pem_private_key(text.replace("\\n", "\n").encode(), password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, RSAPrivateKey):
            raise ConfigError(
                "FLAKEWARDEN_PRIVATE_KEY is not an App's private key. Give it the text of the .pem file "
                "from GitHub, or give the file's path in FLAKEWARDEN_PRIVATE_KEY_FILE."
            )
        return key

    def policy(self) -> Policy:
        path = self.config or _DEFAULT_POLICY
        if not self.config and not path.exists():
            return Policy()
        try:
            return parse_policy(path.read_bytes(), str(path))
        except OSError as error:
            raise ConfigError(
                f"The policy file {path} cannot be read: {error.strerror}. Check FLAKEWARDEN_CONFIG."
            ) from None


def _is_base_url(url: str) -> bool:
    """It ends up in messages and issues, so it holds no password and nothing that would end a link."""
    if re.search(r"""[\s@?#<>()"'`]""", url):
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _look_up(field: str) -> tuple[str, str] | None:
    """The variable that sets it, and its text. An empty one is not set."""
    variables = _VARIABLES.get(field, (f"FLAKEWARDEN_{field.upper()}",))
    for variable in variables:
        if text := os.environ.get(variable):
            return variable, text
    for variable in variables if field in _SECRETS else ():
        if os.environ.get(f"{variable}_FILE"):
            return variable, _read(f"{variable}_FILE")
    return None


def _read(variable: str) -> str:
    try:
        text = as_text(Path(os.environ[variable]).read_bytes()).strip()
    except OSError as error:
        raise ConfigError(
            f"{variable} names a file that cannot be read: {error.strerror}. Check the path."
        ) from None
    if not text:  # taking it for unset could open the dashboard, or start a new database
        raise ConfigError(f"{variable} names an empty file. Fill it, or unset the variable.")
    return text
