"""Finds a platform's adapter by name, and imports it only then, since its client is slow to load."""

import asyncio
from pkgutil import resolve_name

from bot.messages.platform import Platform, Receiver
from config.settings import Settings


def build_platforms(settings: Settings, receiver: Receiver) -> list[Platform]:
    return [
        resolve_name(f"bot.channels.{name}.adapter:{name.title()}")(settings, receiver)
        for name in settings.platforms
    ]


def check_token(platform: str, settings: Settings) -> str:
    """The name that the bot has there. Raises DaybriefError."""
    name: str = asyncio.run(resolve_name(f"bot.channels.{platform}.adapter:check_token")(settings))
    return name
