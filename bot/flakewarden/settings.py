"""The environment: where things are, and the secrets."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from flakewarden.errors import ConfigError
from flakewarden.reports import decode
from flakewarden.triage.policy import Policy
from flakewarden.triage.policy_file import parse_policy

_DEFAULT_POLICY = Path("flakewarden.toml")
# Each of these may instead be in a file that NAME_FILE names.
_SECRETS = {
    "database_url": ("FLAKEWARDEN_DATABASE_URL",),
    "token": ("GITHUB_TOKEN", "GH_TOKEN"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FLAKEWARDEN_", env_ignore_empty=True, validate_by_name=True, frozen=True
    )

    database_url: SecretStr = SecretStr("sqlite:///flakewarden.db")
    config: Path | None = None
    token: SecretStr | None = Field(None, validation_alias=AliasChoices(*_SECRETS["token"]))
    api_url: str = Field("https://api.github.com", validation_alias="GITHUB_API_URL")
    public_url: str | None = None  # of the dashboard
    repository: str | None = Field(None, validation_alias="GITHUB_REPOSITORY")

    @field_validator("api_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a URL such as https://api.github.com or https://HOST/api/v3")
        return url

    @field_validator("token")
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
            return cls(**in_files)
        except ValidationError as error:
            problem = error.errors()[0]
            field = str(problem["loc"][0])
            name = field if field.isupper() else _SECRETS.get(field, (f"FLAKEWARDEN_{field.upper()}",))[0]
            raise ConfigError(
                f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}."
            ) from None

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


def _read(variable: str) -> str:
    try:
        return "".join(decode([Path(os.environ[variable]).read_bytes()])).strip()
    except OSError as error:
        raise ConfigError(
            f"{variable} names a file that cannot be read: {error.strerror}. Check the path."
        ) from None
