"""One service to a PostgreSQL database: a second, from whatever home, would send the same messages."""

import asyncio
from contextlib import suppress

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from config.errors import DaybriefError
from storage.postgres.locks import SERVICE, Locks

_CHECK_SECONDS = 1


class ServiceLock:
    def __init__(self, engine: Engine) -> None:
        self._locks = Locks(engine)

    async def take(self) -> None:
        if not self._locks.take(SERVICE):
            await asyncio.sleep(_CHECK_SECONDS)  # The server may not yet have seen the last service end.
        if not self._locks.keep(SERVICE):
            self.release()
            raise DaybriefError("hosting.other_service")

    async def keep(self) -> DaybriefError:
        """Returns only if it is lost: it lapses when the connection breaks, and another may be quicker."""
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            with suppress(SQLAlchemyError):
                if not await asyncio.to_thread(self._locks.keep, SERVICE):
                    return DaybriefError("hosting.other_service")

    def release(self) -> None:
        self._locks.close()
