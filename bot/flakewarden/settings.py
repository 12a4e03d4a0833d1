"""The environment: where things are, and the secrets."""

import os
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from flakewarden.decoding import as_text
from flakewarden.errors import ConfigError
from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import parse_policy

_DEFAULT_POLICY, _DEFAULT_DATABASE = Path("flakewarden.toml"), Path("flakewarden.db")
# Each of these may instead be in a file that NAME_FILE names.
_SECRETS = {
    "database_url": ("FLAKEWARDEN_DATABASE_URL",),
    "token": ("GITHUB_TOKEN", "GH_TOKEN"),
    "app_id": ("FLAKEWARDEN_APP_ID",),
    "private_key": ("FLAKEWARDEN_PRIVATE_KEY",),
    "webhook_secret": ("FLAKEWARDEN_WEBHOOK_SECRET",),
    "api_token": ("FLAKEWARDEN_API_TOKEN",),
    "upload_token": ("FLAKEWARDEN_UPLOAD_TOKEN",),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FLAKEWARDEN_", env_ignore_empty=True, validate_by_name=True, frozen=True
    )

    database_url: SecretStr = SecretStr(f"sqlite:///{_DEFAULT_DATABASE}")
    config: Path | None = None
    token: SecretStr | None = Field(None, validation_alias=AliasChoices(*_SECRETS["token"]))
    api_url: str = Field("https://api.github.com", validation_alias="GITHUB_API_URL")
    public_url: str | None = None  # of the dashboard
    repository: str | None = Field(None, validation_alias="GITHUB_REPOSITORY")
    app_id: str | None = None  # or the App's client id
    private_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    api_token: SecretStr | None = None
    upload_token: SecretStr | None = None
    max_upload_mib: int = Field(100, ge=1)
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
        in_files: dict[str, Any] = {
            field: _read(f"{name}_FILE")
            for field, names in _SECRETS.items()
            if not any(os.environ.get(name) for name in names)
            for name in reversed(names)
            if os.environ.get(f"{name}_FILE")
        }
        try:
            settings = cls(**in_files)
        except ValidationError as error:
            problem = error.errors()[0]
            field = str(problem["loc"][0])
            name = field if field.isupper() else _SECRETS.get(field, (f"FLAKEWARDEN_{field.upper()}",))[0]
            raise ConfigError(
                f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}."
            ) from None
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

    def signing_key(self) -> RSAPrivateKey:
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
