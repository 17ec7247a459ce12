"""Logs a platform in, and offers to pair with its first owner."""

import asyncio
import logging

from bot.commands import membership
from bot.messages.platform import Platform, TryLater
from config.settings import Settings
from storage.database import Database
from storage.queries.messaging import people
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 60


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


def pairing_code(db: Database, settings: Settings, platform: str) -> str | None:
    """None if the platform has an owner."""
    if any(owner.startswith(f"{platform}:") for owner in membership.owners(db, settings)):
        return None
    with db.write() as session:
        return people.new_invite(session, utc_now() + membership.INVITE_LASTS, owner_on=platform)
