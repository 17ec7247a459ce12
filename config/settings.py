"""Every setting, declared once. Each is a key of settings.toml and a DAYBRIEF_ variable."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, field_validator

from config.home import home_folder
from config.host_list import HostPattern, split_hosts
from config.model_settings import ModelSettings

Port = Annotated[int, Field(ge=1, le=65535)]

# Every platform, with the setting that switches it on. Its code is in bot/<name>/adapter.py.
PLATFORMS = {"telegram": "telegram_token", "discord": "discord_token"}


class Settings(ModelSettings):
    home: Path = Field(default_factory=home_folder, description="The folder with the settings and all data")

    telegram_token: SecretStr | None = Field(default=None, description="Switches Telegram on")
    telegram_api_url: str = Field(default="https://api.telegram.org", description="The Bot API server")
    telegram_proxy: SecretStr | None = Field(
        default=None, description="An HTTP or SOCKS5 proxy URL for Telegram"
    )
    discord_token: SecretStr | None = Field(default=None, description="Switches Discord on")
    discord_api_url: str | None = Field(default=None, description="A server to use in place of Discord's API")
    owners: tuple[str, ...] = Field(
        default=(), description="Such as `telegram:42,discord:7`; replaces pairing"
    )
    requests_per_minute: PositiveInt = Field(
        default=10, description="How often a group member may ask the bot"
    )

    allowed_hosts: tuple[str, ...] = Field(
        default=(), description="Private hosts that feeds may live on, such as `localhost:1200,nas.lan`"
    )
    allow_private_hosts: bool = Field(
        default=False, description="Lets feeds live on every private address. Prefer `allowed_hosts`"
    )
    imap_host: str | None = Field(default=None, description="The mail server that newsletters are read from")
    imap_port: Port | None = Field(default=None, description="Its port, if not 993, or 143 with STARTTLS")
    imap_starttls: bool = Field(default=False, description="Connects with STARTTLS, which must then succeed")
    imap_ca_file: Path | None = Field(default=None, description="A PEM certificate to trust for that server")
    imap_user: str | None = Field(default=None, description="The mail account")
    imap_password: SecretStr | None = Field(default=None, description="Its password, or an app password")
    imap_folder: str = Field(default="Newsletters", description="The folder that holds the newsletters")
    tick_seconds: PositiveFloat = Field(default=15, description="How often the service looks for due work")
    embedding_model: str = Field(
        default="ibm-granite/granite-embedding-107m-multilingual",
        description="A Hugging Face model name, or a folder that holds the model",
    )
    reranker_model: str = Field(
        default="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        description="The name or folder of the model that checks answers; `off` goes without it",
    )
    story_open_days: PositiveInt = Field(default=7, description="How long a story stays open to updates")
    publish_folder: Path | None = Field(
        default=None, description="A folder that receives briefings as web pages"
    )
    publish_chat: PositiveInt = Field(
        default=1, description="The chat whose briefings are published; 1 is the terminal"
    )
    publish_url: str | None = Field(
        default=None, description="The public address of that folder, for its Atom feed"
    )

    retention_days: NonNegativeInt = Field(
        default=365, description="How long articles are kept; 0 keeps them for ever"
    )
    backup_megabytes: NonNegativeInt = Field(
        default=2000, description="The most disk that the service's daily backups take; 0 makes none"
    )
    metrics_port: Port | None = Field(
        default=None, description="Serves `/health` and `/metrics` on this loopback port"
    )
    database_url: SecretStr | None = Field(default=None, description="PostgreSQL, in place of SQLite")
    chroma_url: str | None = Field(default=None, description="A Chroma server, in place of the embedded one")

    @property
    def platforms(self) -> list[str]:
        """Those that are switched on."""
        return [name for name, switch in PLATFORMS.items() if getattr(self, switch)]

    @field_validator("owners", mode="before")
    @classmethod
    def _read_owners(cls, value: object) -> tuple[str, ...]:
        listed = " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        owners = tuple(re.findall(r"[^\s,;，；]+", re.sub(r"\s*[:：]\s*", ":", listed.lower())))
        if not all(re.fullmatch(rf"({'|'.join(PLATFORMS)}):\d+", owner) for owner in owners):
            raise ValueError("should look like telegram:42,discord:7")
        return owners

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _read_hosts(cls, value: object) -> tuple[str, ...]:
        hosts = split_hosts(" ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
        for number, host in enumerate(hosts, 1):
            try:
                HostPattern.parse(host)
            except ValueError:
                examples = "nas.lan, localhost:1200, *.example.org or 192.168.1.0/24"
                raise ValueError(f"entry {number} should look like {examples}") from None
        return tuple(hosts)

    @field_validator("imap_host")
    @classmethod
    def _check_mail_host(cls, host: str | None) -> str | None:
        if host and not re.fullmatch(r"[\w.-]+|[\da-f]*:[\da-f]*:[\da-f:]*", host):
            raise ValueError("should be a name alone, such as imap.example.com")
        return host

    @field_validator("home", "imap_ca_file", "publish_folder")
    @classmethod
    def _expand(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser()

    def secrets(self) -> list[str]:
        """The values that must never be shown."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
