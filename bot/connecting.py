"""Makes an adapter for each platform that has a token, and logs it in."""

import asyncio
import logging

from bot import access
from bot.platform import Platform, Receiver, TryLater
from config.settings import Settings
from pipeline.newsroom import Newsroom
from storage import people
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 60


def build_platforms(settings: Settings, receiver: Receiver) -> list[Platform]:
    platforms: list[Platform] = []
    if settings.telegram_token:
        from bot.telegram.adapter import Telegram

        platforms.append(Telegram(settings, receiver))
    if settings.discord_token:
        from bot.discord.adapter import Discord

        platforms.append(Discord(settings, receiver))
    return platforms


async def log_in(platform: Platform) -> None:
    """Waits out an outage, however long. A refusal, as of a wrong token, is raised."""
    pause = 1
    while True:
        try:
            return await platform.start()
        except TryLater:
            log.warning("Cannot reach %s; trying again in %d s", platform.name, pause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)


def pairing_code(room: Newsroom, platform: str) -> str | None:
    """None if the platform has an owner."""
    if any(owner.startswith(f"{platform}:") for owner in access.owners(room)):
        return None
    with room.db.write() as session:
        return people.new_invite(session, utc_now() + access.INVITE_LASTS, owner_on=platform)
