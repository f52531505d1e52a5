"""Settings, from the environment or from a `.env` file in the working folder."""

from datetime import time
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    BeforeValidator,
    Field,
    ImportString,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from brain.search import DEFAULT_MODEL
from connectors.decoding import encoding_of
from policies.errors import AccessError, SaysoError, UnreadableError

ENV_FILE = Path(".env")
_DEFAULT_HOME = platformdirs.user_data_path("sayso")


def _ids(value: Any) -> Any:
    """A list as people write one: with commas, semicolons or spaces, bare or as JSON."""
    separators = str.maketrans(dict.fromkeys(",;[]\"'@", " "))
    return value.translate(separators).upper().split() if isinstance(value, str) else value


class Settings(BaseSettings):
    """Each field is the environment variable of its alias or, without one, of its name."""

    model_config = SettingsConfigDict(
        env_file=ENV_FILE,
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    home: Path = Field(_DEFAULT_HOME, alias="SAYSO_HOME")
    database_url: SecretStr | None = None
    database_connections: int = Field(8, ge=2, alias="SAYSO_DATABASE_CONNECTIONS")
    redis_url: SecretStr | None = None
    redis_verify_tls: bool = Field(True, alias="SAYSO_REDIS_VERIFY_TLS")
    port: int = Field(3000, ge=0, le=65535)
    sentry_dsn: SecretStr | None = None
    # Hosts set these for themselves: Heroku, Cloud Run, Render, Railway and Fly.io.
    dyno: str | None = None
    k_service: str | None = None
    render_service_id: str | None = None
    railway_service_id: str | None = None
    fly_machine_id: str | None = None

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    notion_token: SecretStr | None = None
    notion_api_url: str = "https://api.notion.com"
    productive_token: SecretStr | None = None
    productive_org_id: str | None = None
    productive_api_url: str = "https://api.productive.io/api/v2/"
    productive_doc_url: str | None = None

    review_channel: str | None = Field(None, alias="SAYSO_REVIEW_CHANNEL")
    reviewers: Annotated[frozenset[str], NoDecode, BeforeValidator(_ids)] = Field(
        frozenset(), alias="SAYSO_REVIEWERS"
    )
    cards_per_day: int = Field(10, ge=1, alias="SAYSO_CARDS_PER_DAY")
    auto_promote: bool = Field(True, alias="SAYSO_AUTO_PROMOTE")
    curator: ImportString[Any] | None = Field(None, alias="SAYSO_CURATOR")
    sync_minutes: float = Field(15, gt=0, alias="SAYSO_SYNC_MINUTES")
    digest_at: time = Field(time(9), alias="SAYSO_DIGEST_AT")
    timezone: ZoneInfo | None = Field(None, alias="SAYSO_TIMEZONE")
    public_url: str | None = Field(None, alias="SAYSO_PUBLIC_URL")

    embedding_model: str = Field(DEFAULT_MODEL, alias="SAYSO_EMBEDDING_MODEL")
    llm: str | None = Field(None, alias="SAYSO_LLM")
    llm_daily_calls: int = Field(500, ge=0, alias="SAYSO_LLM_DAILY_CALLS")

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("digest_at", mode="before")
    @classmethod
    def _two_digit_hour(cls, value: Any) -> Any:
        return value.strip().zfill(5) if isinstance(value, str) else value

    @classmethod
    def load(cls) -> "Settings":
        """The process's settings, or an error that names each one that is wrong."""
        try:
            return cls(_env_file_encoding=env_file_encoding())
        except ValidationError as error:
            wrong = (f"{str(each['loc'][0]).upper()}: {each['msg']}." for each in error.errors())
            raise SaysoError(f"A setting is not valid. {' '.join(wrong)}") from None

    @classmethod
    def only(cls, **environment: object) -> "Settings":
        """Defaults and these variables, whatever the environment holds: for the demo and tests."""
        values: dict[str, Any] = {
            field.alias or name: environment.get((field.alias or name).upper(), field.default)
            for name, field in cls.model_fields.items()
        }
        return cls(_env_file=None, **values)

    @property
    def disk_is_temporary(self) -> bool:
        """Whether the host empties SAYSO_HOME at each restart.

        Heroku always does. The others can mount a volume, which SAYSO_HOME then has to name.
        """
        hosts = (
            self.k_service,
            self.render_service_id,
            self.railway_service_id,
            self.fly_machine_id,
        )
        return bool(self.dyno) or (any(hosts) and self.home == _DEFAULT_HOME)

    def require(self, name: str, purpose: str) -> str:
        """A setting that `purpose` cannot do without."""
        value = getattr(self, name)
        if not value:
            raise AccessError(f"{name.upper()} is not set. Set it in .env to {purpose}.")
        return str(reveal(value) if isinstance(value, SecretStr) else value)


def env_file_encoding() -> str:
    """How `.env` was saved. PowerShell, for one, writes UTF-16."""
    try:
        return encoding_of(ENV_FILE.read_bytes()) if ENV_FILE.is_file() else "utf-8"
    except (UnreadableError, OSError) as error:
        raise SaysoError(f"Cannot read {ENV_FILE}. {error}") from None


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value().strip() if secret else None
