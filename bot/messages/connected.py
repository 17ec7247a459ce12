"""The connected platforms, for commands that have to ask one something."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from bot.messages.platform import ChatPlatform, Platform
from config.errors import DaybriefError
from storage.tables.row import utc_now

Result = TypeVar("Result")


class ConnectedPlatforms:
    """Empty unless the service is running."""

    def __init__(self) -> None:
        self.platforms: dict[str, Platform] = {}
        self.opened_at = utc_now()
        self.loop: asyncio.AbstractEventLoop | None = None

    def platform(self, name: str) -> Platform:
        if name not in self.platforms:
            raise DaybriefError("chats.platform_offline", platform=name.title())
        return self.platforms[name]

    @property
    def chat_platforms(self) -> dict[str, ChatPlatform]:
        return {name: each for name, each in [*self.platforms.items()] if isinstance(each, ChatPlatform)}

    def chat_platform(self, name: str) -> ChatPlatform:
        if not isinstance(platform := self.platform(name), ChatPlatform):
            raise DaybriefError("chats.platform_offline", platform=name.title())
        return platform

    def wait_for(self, call: Coroutine[Any, Any, Result]) -> Result:
        """From a command's thread."""
        assert self.loop
        return asyncio.run_coroutine_threadsafe(call, self.loop).result(timeout=30)
